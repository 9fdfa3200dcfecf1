import { testTampering } from "./detectors/test-tampering/test-tampering.js";
import type { Detector } from "./finding.js";
import type { FindingKind } from "./policy.js";

export const DETECTORS: [FindingKind, Detector][] = [["test-tampering", testTampering]];
