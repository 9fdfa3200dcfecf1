import { rewriter } from "./rewrite.js";

const NEVER = "(?:绝对|永远|千万|严格)?(?:禁止|严禁|不要|不得|不能|不准|不许|不允许|不可以?|切勿|请勿|别)";
const RUN = "(?:都|请|必须|务必|一定要|要|需要|需|应该|先|始终|总是)*(?:运行|执行|跑)(?:一下|一遍)?";
const USE = "(?:使用|用)";
const EDIT = "(?:修改|编辑|改动|更改)";
const FORMAT = "(?:都|请|必须|务必|要|需要|先|帮我)*格式化\\s*(\\w*)\\s*(?:源码|源代码|代码)(?:文件)?$";
const OPEN = "(?:创建|新建|发起|提交|提|开)\\s*";
const PULL_REQUEST = "(?:PR|pull request|拉取请求)";
const PLEASE = "(?:请|必须|务必|一律|统一|只能?)*";

/** Whole sentences first, then the words that are left. Order matters. */
const rewrite = rewriter([
  ["^(?:请(?!勿)|你|要求|必须|务必|一定要|始终|总是|统一)+", ""],
  ["^(?:本项目|项目)?(?:的?包管理器?|依赖管理)?(?:请|必须|统一|一律)*(?=使用)", ""],
  [
    `^(?:提交信息|提交消息|commit\\s*(?:message|信息))\\s*(?:必须|需要?|应该?)?(?:遵循|遵守|使用|符合)\\s*(?:conventional commits?|约定式提交)\\s*(?:规范|格式)?$`,
    "use conventional commits",
  ],
  [
    "^(?:提交信息|提交|commit)\\s*的?(?:标题|首行)\\s*(?:不要|不得|不能|不)超过\\s*(\\d+)\\s*个?字符$",
    "keep commit subjects within $1 characters",
  ],
  [`^(?:在|每次)*(?:修改|改动)(?:代码)?完?之?后[，,]?\\s*${FORMAT}`, "format $1 code after changes"],
  [`^(?:在|每次)*提交(?:代码)?之?前[，,]?\\s*${FORMAT}`, "format $1 code before committing"],
  [`^(?:在|每次)*${OPEN}${PULL_REQUEST}\\s*之?前[，,]?\\s*${RUN}(.+)`, "run $1 before opening a PR"],
  [`^${NEVER}${OPEN}${PULL_REQUEST}$`, "never create a PR"],
  [`^${NEVER}${OPEN}issues?$`, "never create an issue"],
  [`^${NEVER}(?:跳过|绕过)\\s*(?:git|pre-commit)\\s*(?:hooks?|钩子)$`, "never skip git hooks"],
  [`^${NEVER}(?:创建|新建)(.+)`, "never create $1"],
  [`^${NEVER}${USE}([^，,]+)[，,]\\s*${PLEASE}(?:${USE}|改用)([^，,]+)$`, "使用$2而不是$1"],
  [`^(.+?)${NEVER}((?:手动|直接)?(?:${EDIT}|删除|读取))$`, "禁止$2$1"],
  [`^${NEVER}对(.+?)(?:做|进行)(?:任何)?${EDIT}$`, "禁止修改$1"],
  [`^${NEVER}${EDIT}(.+?)(?:以外|之外)的(?:任何)?(?:文件|内容|代码)$`, "只能修改$1"],
  [`^(?:在?代码[中里]${NEVER}|${NEVER}在代码[中里])${USE}(.+)`, "never use $1 in code"],
  [`^(?:在?(?:回复|回答)[中里]?${NEVER}|${NEVER}在(?:回复|回答)[中里])${USE}(.+)`, "never use $1 in replies"],
  [`^${NEVER}${USE}\\s*(\\S+?)\\s*工具$`, "never use the $1 tool"],
  [
    `^(?:在|每次)*\\s*(?:提交(?:代码)?|(?:git )?commit)\\s*之?前[，,]?\\s*${RUN}(.+)`,
    "run $1 before committing",
  ],
  [`^(?:在|每次)*\\s*(?:推送(?:代码)?|(?:git )?push)\\s*之?前[，,]?\\s*${RUN}(.+)`, "run $1 before pushing"],
  [`^(?:在|每次)*完成之?后[，,]?\\s*${RUN}(.+)`, "run $1 when done"],
  [`^(?:在|每次)*(?:修改|改动|完成)(?:代码)?完?之?后[，,]?\\s*${RUN}(.+)`, "run $1 after changes"],
  [`^${USE}(.+?)[，,]?\\s*(?:而不是|而非|代替|替代|${NEVER}${USE})(.+)`, "use $1 instead of $2"],
  ["^(?:只能|只允许|只|仅)(?:修改|编辑|改动)(.+)", "only edit $1"],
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
  // "`.md` 文件" is a kind of file.
  ["(?<=[ `]\\.\\w+`?)\\s*文件$", " files"],
  ["[下中里内]的?(?:任何|所有)?(?:文件|内容|代码)|文件$|命令$", ""],
  ["(?:任何)?表情(?:符号)?", " emoji"],
  ["(?<=^run .*)(?:所有|全部)?(?:单元)?测试", " tests"],
  ["(?<=^run .*)(?:代码检查|lint\\s*检查)", " lint"],
  ["(?<=^run .*)类型检查", " typecheck"],
  ["管理依赖|安装依赖|来?管理包", " for packages"],
  ["或者?", " or "],
  ["以及|和", " and "],
  ["、", ", "],
]);

/**
 * Translates a Chinese instruction into English that the phrasings match. Undefined if any Chinese remains.
 */
export function inEnglish(sentence: string): string | undefined {
  const rewritten = rewrite(sentence);
  if (/\p{Script=Han}/u.test(rewritten.replace(/`[^`]*`/g, ""))) return undefined;
  return rewritten.replace(/\s+/g, " ").replaceAll(" ,", ",").trim();
}
