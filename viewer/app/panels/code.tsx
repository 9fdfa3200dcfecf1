import "./code.css";
import type { ReactNode } from "react";
import type { TreeNode } from "../../../trajectory/snapshot.js";
import type { Content } from "../../record/record.js";
import type { Token } from "../model/highlight.js";
import { useAnswer } from "../model/queries.js";

export const LINE_HEIGHT = 20;

export function CodeLine({
  tokens = [],
  type = "",
  children,
}: {
  tokens?: Token[];
  type?: string;
  children: ReactNode;
}) {
  return (
    <div className={`code-line ${type}`}>
      {children}
      <code>
        {tokens.map(({ text, className }, at) => (
          <span key={at} className={className}>
            {text}
          </span>
        ))}
      </code>
    </div>
  );
}

/** The text of a node of the file tree. Nothing at all reads as an empty file. */
export function useContent(run: string, node: TreeNode | undefined) {
  const query = useAnswer("content", node?.type === "file" ? { run, hash: node.hash } : undefined);
  return {
    data: node?.type === "file" ? query.data : contentOf(node),
    error: query.error,
    refetch: query.refetch,
  };
}

function contentOf(node: TreeNode | undefined): Content {
  if (node?.type === "unknown") return { omitted: `The contents are not in the record: ${node.reason}` };
  return { text: node?.type === "symlink" ? `symbolic link to ${node.target}` : "" };
}
