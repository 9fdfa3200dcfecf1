"""Runs inside a Python program, before its own code, and sends its model requests by way of Proctor's proxy.

A request is diverted as it leaves httpx or requests, when its address is known. If Proctor cannot reach that
address, the request goes as it would have: the program may know a way that Proctor does not.
"""

# Import only modules that Python has already loaded. Any other could shadow one of the program's own.
import os
import sys

ROUTE = os.environ.get("PROCTOR_MODEL_ROUTE")
FOLDER = os.path.dirname(__file__)
MODEL_PATH = r"/(chat/completions|responses|v1/messages)$|:(streamG|g)enerateContent$"
NETWORK_VARIABLE = r"(?i)(https?|all|no)_proxy$|SSL_CERT_(FILE|DIR)$|REQUESTS_CA_BUNDLE$"
UNREACHABLE = "x-proctor-unreachable"


def withdraw():
    """Removes the preload from the environment, so that programs the agent starts are not redirected."""
    import re

    os.environ.pop("PROCTOR_MODEL_ROUTE", None)
    for name, own in (
        ("PYTHONPATH", re.escape(FOLDER) + "(:|$)"),
        ("NODE_OPTIONS", r' ?--require="[^"]*/preload/fetch\.cjs"'),
    ):
        rest = re.sub(own, "", os.environ.pop(name, ""))
        if rest:
            os.environ[name] = rest


def diversion(method, address, proxied):
    """The URL and the extra header for a model request, or None for one that is to go as it is."""
    import json
    import re
    from urllib.parse import quote, urlsplit

    url = urlsplit(str(address))
    if method != "POST" or not re.search(MODEL_PATH, url.path):
        return None
    withdraw()
    settings = {name: value for name, value in os.environ.items() if re.match(NETWORK_VARIABLE, name)}
    names_proxy = any(name.lower() in (url.scheme + "_proxy", "all_proxy") for name in settings)
    if url.netloc == urlsplit(ROUTE).netloc or (proxied and not names_proxy):
        return None
    settings.update(no_proxy="" if proxied else "*", NO_PROXY="")
    origin = quote(url.scheme + "://" + url.netloc, safe="")
    target = ROUTE + "/" + origin + url.path + ("?" + url.query if url.query else "")
    return target, {"x-proctor-network": quote(json.dumps(settings))}


def patch_httpx(httpx):
    send, send_async = httpx.HTTPTransport.handle_request, httpx.AsyncHTTPTransport.handle_async_request
    # The program's own transport may lead to a company's proxy, which cannot reach loopback.
    plain = {"verify": False, "trust_env": False, "limits": httpx.Limits(max_keepalive_connections=0)}

    def diverted(transport, request):
        found = diversion(request.method, request.url, "Proxy" in type(transport._pool).__name__)
        if not found or not isinstance(request.stream, httpx.ByteStream):
            return None
        copy = httpx.Request("POST", found[0], stream=request.stream, extensions=request.extensions)
        copy.headers = request.headers.copy()
        copy.headers.update(found[1])
        return copy

    def handle_request(self, request):
        copy = diverted(self, request)
        if copy:
            response = send(httpx.HTTPTransport(**plain), copy)
            if UNREACHABLE not in response.headers:
                return response
            response.close()
        return send(self, request)

    async def handle_async_request(self, request):
        copy = diverted(self, request)
        if copy:
            response = await send_async(httpx.AsyncHTTPTransport(**plain), copy)
            if UNREACHABLE not in response.headers:
                return response
            await response.aclose()
        return await send_async(self, request)

    httpx.HTTPTransport.handle_request = handle_request
    httpx.AsyncHTTPTransport.handle_async_request = handle_async_request


def patch_requests(adapters):
    send = adapters.HTTPAdapter.send

    def diverted_send(self, request, *args, **options):
        proxy = adapters.select_proxy(request.url, options.get("proxies"))
        found = diversion(request.method, request.url, proxy)
        if found and not args and isinstance(request.body, (bytes, str)):
            copy = request.copy()
            copy.url = found[0]
            copy.headers.update(found[1])
            response = send(self, copy, **dict(options, proxies={}))
            if UNREACHABLE not in response.headers:
                response.url, response.request = request.url, request
                return response
            response.close()
        return send(self, request, *args, **options)

    adapters.HTTPAdapter.send = diverted_send


PATCHES = {"httpx": patch_httpx, "httpx2": patch_httpx, "requests.adapters": patch_requests}


class PatchOnImport:
    """Patches a library when the program imports it, so that no other program pays for loading it."""

    def find_spec(self, name, path=None, target=None):
        if name not in PATCHES:
            return None
        finders = (each for each in sys.meta_path if each is not self and hasattr(each, "find_spec"))
        spec = next(filter(None, (each.find_spec(name, path, target) for each in finders)), None)
        load = spec and getattr(spec.loader, "exec_module", None)

        def load_and_patch(module):
            load(module)
            try:
                PATCHES[module.__name__](module)
            except (AttributeError, KeyError):
                pass  # A version with other classes is left as it is.

        if load:
            spec.loader.exec_module = load_and_patch
        return spec


def run_hidden_sitecustomize():
    own = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", own)


if ROUTE:
    sys.meta_path.insert(0, PatchOnImport())
sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
if __name__ == "__main__":
    # Given as the script, with the program after it, for a Python that ignores PYTHONPATH.
    import runpy

    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
else:
    run_hidden_sitecustomize()
