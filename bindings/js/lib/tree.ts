/** The tree of a roll, before it is made or after. */

import { type Fields, indices, value } from "./json.js";
import type { Node } from "./types.js";

/** Without recursion, since a long sum nests deeper than the stack. */
export function tree(root: Fields, text: string | undefined): Node {
  const made: Node[] = [];
  const pending: [Fields, Node[]][] = [[root, made]];
  for (const [fields, siblings] of pending) {
    const span = indices(text, fields.span);
    const node = { ...fields, kind: fields.kind, span, value: value(fields.value), children: [] };
    siblings.push(node);
    for (const child of fields.children) pending.push([child, node.children]);
  }
  return made[0] as Node;
}

/** A node and all below it, each before its children. */
export function* walk(root: Node): Generator<Node> {
  for (const pending = [root]; pending.length;) {
    const node = pending.pop() as Node;
    yield node;
    for (let at = node.children.length; at--;) pending.push(node.children[at] as Node);
  }
}
