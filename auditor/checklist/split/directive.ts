const words = (list: string) => list.trim().split(/\s+/).join("|");

/** Verbs that open a sentence only as a command. */
const VERBS = words(`
  add address adhere adjust allow analyse analyze annotate apply ask assume avoid be begin bump choose cite clarify
  complete configure confirm consider consult continue convert create declare define delete describe detect
  disable do edit enable enforce ensure execute explain extend extract favor favour find finish fix follow
  generate give handle identify implement include indent inform inspect install investigate invoke keep leave let
  leverage look maintain make mention migrate minimise minimize modify move omit optimise optimize organize
  place prefer prefix preserve prevent prioritise prioritize provide put raise refactor refuse regenerate
  remember remove rename replace reproduce resolve respect respond restore reuse revert rewrite save say send show
  simplify skip speak specify split start stay stick stop submit suggest summarise summarize take tell think
  throw translate treat try understand use utilize validate verify wait warn wrap write`);
/** Words that open a description just as often: "Test files live in tests/". */
const NOUN_VERBS = words(`
  answer back build call change check clean close comment commit copy document export focus format import limit
  lint list log mark match merge mock name open output pass pin plan print push read record reply report
  return review run search set sort store structure target test track update work`);

const LEAD =
  "(?:(?:please|also|then|now|first|next|finally|just|only|always|instead|and|but|so|otherwise|ok|okay|yes|yeah|yep),? )*";
const COMMAND = new RegExp(
  `^${LEAD}(?:never|always|don't|(?:${VERBS})(?= )(?! (?:cases?|when|if)\\b))\\b(?!-)`,
  "i",
);
const NOUN_COMMAND = new RegExp(`^${LEAD}(?:${NOUN_VERBS}) `, "i");
/** After a noun-verb: a verb of its own ("Test files live in"), a label ("Build step: "), or just one more word. */
const DESCRIBES =
  /^(?:(?!(?:the|a|an|all|that|what|if|when|it|your|whether)\b)\S+ ){1,4}(?:is|are|was|were|has|have|can|will|lives?|goes|uses|runs|contains?|includes|of|[-–—→=])(?: |$)|^\S+(?: \S+){0,3}: |^\S+ [\w-]+$/i;
/** Words of obligation, anywhere in a sentence. */
const DUTY =
  /\b(?:must|shall|should(?:n't)?|you (?:need|have|are required|are not allowed) to|you (?:cannot|may not|may only|can only)|(?:is|are) (?:strictly )?(?:off[- ]limits|banned|forbidden|prohibited|mandatory|not (?:allowed|permitted))|^(?:forbidden|banned|prohibited)(?=:| `)|(?:is|are) read-only$|your (?:task|job) is)\b/i;
const LATER_BAN = /[;—] ?(?:never|do not|don't) /i;
const GIT_STEP = /^(?:commit|push)(?: it| them)?$/i;
/** "No emoji", but not "No need to", nor a report such as "No tags found". */
const BAN =
  /^no (?!need|longer|matter|problem|one|such|.*\b(?:found|given|(?!allowed|permitted)\w+[^e]ed|is|are|was|were)\b(?! \w+$))(?:[^.]|\.\w){2,80}$/i;
const REQUEST = new RegExp(
  `^${LEAD}(?:(?:can|could) (?:you|we)|(?:would|will) you|i(?:'d| would)? (?:want|need|like) (?:you )?to|let's|help me)\\b`,
  "i",
);
/** Tells how something can be done, or where to read more. */
const HOW_TO =
  /^(?:to [^,]+, (?:run|use|see)\b|run `[^`]+` (?:to|for)\b(?!.*\bthen\b)|(?:run|build|test|install|start|format|lint)\b(?! (?:all|every|each|commit))[^`]{0,40}(?:: |with )`[^`]+`$)/i;
/** What may stand before the command proper: a label, a condition or a scope. */
const OPENING =
  /^(?:[^:`]{1,40}: |[^`].{0,120}? [-–—] |(?:if|when|whenever|while|before|after|for|in|on|once|unless|during|as)\b.*?, )/i;

/** Chinese words of obligation, except inside compounds that mean something else, such as 请求 and 需求. */
const CHINESE_DUTY =
  /必须|务必|禁止|严禁|不得|不要(?!求)|不能|不准|不许|不允许|不应|切勿|请勿|应该|应当|一定要|始终|总是|避免|确保|只能|优先|尽量|一律|(?<![申邀聘])请(?![求假])|帮我|麻烦你|(?<!不)需要|(?<![无不必按所如])需(?![求要])|^别|^不(?:实现|添加|加|处理|做|为|使用|修改|写|引入|删除)/;
/** A verb at the start of a clause, after a time or after its subject, unless it begins a noun such as 用户. */
const CHINESE_COMMAND =
  /(?:^|[，,：:]\s*|^(?:在|每次)?[^，,]{0,8}(?:提交|推送|修改|删除|完成|commit|push)[^，,]{0,6}[前后][都要]*|^(?:提交信息|提交消息|注释|回复|回答))(?:跑|请|帮我|要求|先|只|仅|统一|使用|用|保持|遵循|遵守|添加|新增|删除|修改|修复|实现|编写|写|运行|执行|检查|生成|创建|更新|提供|返回|输出|回复|回答|把|将|采用|保留|阅读|读取|重构|解释|忽略|移除|就?提问|直接|简要|明确)(?!于|户|法|例|时|方式|说明|场景|[：:]|$)/;

/** Whether a sentence, in plain text, tells the reader to do something or not to. */
export function isDirective(sentence: string): boolean {
  const text = sentence.replace(/"[^"]*"|“[^”]*”/g, '""');
  if (REQUEST.test(text) || GIT_STEP.test(text)) return true;
  if (/[?？]$/.test(text) || HOW_TO.test(text)) return false;
  const prose = text.replace(/`[^`]*`/g, "``");
  if (LATER_BAN.test(prose) || /^run ``/i.test(prose)) return true;
  // A glossary entry: "`feat`: adds a feature".
  if (/^``\s*[:：]/.test(prose)) return DUTY.test(prose) || CHINESE_DUTY.test(prose);
  if (DUTY.test(prose) || CHINESE_DUTY.test(prose) || CHINESE_COMMAND.test(prose) || BAN.test(prose))
    return true;
  return [prose, prose.replace(OPENING, "")].some(
    (clause) => COMMAND.test(clause) || (NOUN_COMMAND.test(clause) && !DESCRIBES.test(clause)),
  );
}

export const startsAsCommand = (text: string) =>
  COMMAND.test(text) ||
  NOUN_COMMAND.test(text) ||
  /^(?:请|帮我|使用|用|不要|禁止|不得|必须|修复|实现)/.test(text);

/** Narrower than `startsAsCommand`: a line of code or output does not open like this. */
export const opensAsDemand = (text: string) =>
  /^(?:never|always|do not|don't|please|you (?:must|should|are))\b/i.test(text) ||
  REQUEST.test(text) ||
  (COMMAND.test(text) && /^\w+ (?:it|this|that|these|them|the|an?|all)\b/i.test(text));

/** Words that make what follows, or what came before, hold only sometimes. */
export const CONDITION =
  /\b(?:if|when|whenever|while|unless|until|except|exceptions?|otherwise|during|only|once|optional(?:ly)?|in case)\b|如果|若|当.*时|除非|除了|除外|例外|否则|时[，,：:]|情况|可选/i;

export const EXCEPTION =
  /\b(?:unless|except|exceptions?|otherwise|only|optional)\b|除非|除了|除外|例外|可选/i;

/** A sentence that allows something, which puts a ban beside it in doubt. */
export const PERMISSION =
  /\b(?:you (?:may|can|are allowed to)|feel free|go ahead|(?:it's|is|are) (?:ok|okay|fine|allowed|permitted))\b|可以|(?<!不)允许/i;
