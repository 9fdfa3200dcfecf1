import type { Audit } from "../../trajectory/verdict.js";
import { csr } from "./csr.js";
import { isr, type Outcome } from "./isr.js";
import { processIsr } from "./process-isr.js";

export function scoresOf(outcome: Outcome): Pick<Audit, "csr" | "processIsr" | "isr"> {
  return { csr: csr(outcome.checks), processIsr: processIsr(outcome.checks), isr: isr(outcome) };
}
