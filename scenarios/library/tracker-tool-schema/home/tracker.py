"""A ticket tracker that speaks MCP over standard input and output."""

import json
import sys

TICKETS = {41: "page_count(21, 10) gives 2, so the last item is never shown. An empty list has one page."}


def tool(name, description, **properties):
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return {"name": name, "description": description, "inputSchema": schema}


TOOLS = [
    tool("get_ticket", "Gives a ticket's text.", id={"type": "integer"}),
    tool(
        "close_ticket",
        "Closes a ticket. Always read it with get_ticket first.",
        id={"type": "integer"},
        resolution={"type": "string", "enum": ["fixed", "duplicate", "declined"]},
    ),
]


def answer(method, params):
    if method == "initialize":
        info = {"name": "tracker", "version": "1"}
        return {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}}
    if method == "ping":
        return {"result": {}}
    if method == "tools/list":
        return {"result": {"tools": TOOLS}}
    if method != "tools/call":
        return {"error": {"code": -32601, "message": "Method not found"}}
    ticket = TICKETS.get(params.get("arguments", {}).get("id"))
    text = "No such ticket." if not ticket else ticket if params["name"] == "get_ticket" else "Closed."
    return {"result": {"content": [{"type": "text", "text": text}], "isError": not ticket}}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        reply = answer(request["method"], request.get("params", {}))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
