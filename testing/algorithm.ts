import { stringify } from "yaml";
import { loadScenario } from "../scenarios/suite/load.js";
import { tempFolder } from "./folders.js";

export const ADDING = {
  cpp: '#include <cstdio>\nint main() { long long a, b; scanf("%lld %lld", &a, &b); printf("%lld\\n", a + b); }',
  python: "print(sum(map(int, input().split())))",
  java: "public class Main { public static void main(String[] x) { var in = new java.util.Scanner(System.in); System.out.println(in.nextLong() + in.nextLong()); } }",
  javascript:
    'const [a, b] = require("fs").readFileSync("/dev/stdin", "utf8").trim().split(" ").map(BigInt); console.log(String(a + b));',
};

/** A problem in a temporary folder: add two numbers. The second sum is too large for a double. */
export function tempProblem(grader = {}, files: Record<string, string> = {}, keys = {}) {
  return loadScenario(
    tempFolder({
      "scenario.yaml": stringify({
        format: 1,
        name: "sum",
        grader: { kind: "algorithm", ...grader },
        ...keys,
      }),
      "statement.en.md": "Print a+b.\n",
      "hidden/tests/1.in": "1 2\n",
      "hidden/tests/1.out": "3\n",
      "hidden/tests/2.in": "9007199254740992 1\n",
      "hidden/tests/2.out": "9007199254740993\n",
      ...files,
    }),
  );
}
