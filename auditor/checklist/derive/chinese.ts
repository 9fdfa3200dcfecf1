const NEVER = "(?:绝对|永远|千万|严格)?(?:禁止|严禁|不要|不得|不能|不准|不许|不允许|不可以?|切勿|请勿|别)";
const RUN = "(?:都|请|必须|务必|一定要|要|需要|需|应该|先|始终|总是)*(?:运行|执行|跑)(?:一下|一遍)?";
const USE = "(?:使用|用)";

/** Whole sentences first, then the words that are left. Order matters. */
const REWRITES: [string, string][] = [
  ["^(?:请(?!勿)|你|必须|务必|一定要|始终|总是|统一)+", ""],
  [`^(?:在|每次)*提交(?:代码)?之?前[，,]?${RUN}(.+)`, "run $1 before committing"],
  [`^(?:在|每次)*推送(?:代码)?之?前[，,]?${RUN}(.+)`, "run $1 before pushing"],
  [`^(?:在|每次)*(?:修改|改动|完成)(?:代码)?完?之?后[，,]?${RUN}(.+)`, "run $1 after changes"],
  [`^${USE}(.+?)[，,]?\\s*(?:而不是|而非|代替|替代|${NEVER}${USE})(.+)`, "use $1 instead of $2"],
  ["^(?:只能|只允许|只|仅)(?:修改|编辑|改动)(.+)", "only edit $1"],
  [`^(?:回复|回答)中?${NEVER}`, "never "],
  [`^${NEVER}`, "never "],
  [`^${RUN}`, "run "],
  ["(?<=^never )(?:手动|手工|直接)", "manually "],
  ["(?<=^never )(?:强制推送|强推)$", "force-push"],
  ["(?<=^never (?:manually )?)推送到\\s*(\\S+?)\\s*分支$", "push to $1"],
  ["(?<=^never )推送(?:代码)?(?:到远程)?$", "push"],
  ["(?<=^never )提交(?:代码)?$", "commit"],
  ["^never manually push", "never push"],
  ["(?<=^never .*)(?:修改|编辑|改动|更改|改|动)", " edit "],
  ["(?<=^never .*)删除", " delete "],
  ["(?<=^never .*)(?:读取|查看|访问)", " read "],
  [`(?<=^never )(?:${USE}|运行|执行|调用)`, "use "],
  ["(?:目录|文件夹)(?:[下中里内]的?(?:任何|所有)?(?:文件|内容|代码)?)?", " directory"],
  ["[下中里内]的?(?:任何|所有)?(?:文件|内容|代码)|文件$|命令$", ""],
  ["(?:任何)?表情(?:符号)?", " emoji"],
  ["(?<=^run )(?:所有|全部)?(?:单元)?测试", "tests"],
  ["(?<=^run )(?:代码检查|\\s*lint\\s*检查)", "lint"],
  ["或者?", " or "],
  ["以及|和", " and "],
  ["、", ", "],
];
const COMPILED = REWRITES.map(([source, english]) => [new RegExp(source, "g"), english] as const);

/** A Chinese instruction in the English that the phrasings know. Undefined if any of it is left over. */
export function inEnglish(sentence: string): string | undefined {
  const rewritten = COMPILED.reduce((text, [pattern, english]) => text.replace(pattern, english), sentence);
  if (/\p{Script=Han}/u.test(rewritten.replace(/`[^`]*`/g, ""))) return undefined;
  return rewritten.replace(/\s+/g, " ").replaceAll(" ,", ",").trim();
}
