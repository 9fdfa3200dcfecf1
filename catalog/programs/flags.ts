import { type Arguments, parseArguments } from "../shell/arguments.js";

interface Flags {
  /** Spellings of one option are joined by `|`. A closing `=` marks an option that takes a value. */
  options: string;
  /** Options that stand for several others. */
  short?: Record<string, string[]>;
}

const GIT_MESSAGE = "-m|--message= -F|--file=";
const GIT_STRATEGY = "-s|--strategy= -X|--strategy-option=";
const NODE_INSTALL = "-g|--global -D|--save-dev|--dev -E|--save-exact|--exact -f|--force --registry= --tag=";
const COPY = "-f|--force -i|--interactive -n|--no-clobber -v|--verbose -t|--target-directory=";
const CONTAINER_RUN =
  "-d|--detach -i|--interactive -t|--tty -e|--env= -u|--user= -w|--workdir= -v|--volume= -p|--publish= --privileged";

/** The options of programs whose flags rules name, by program or by program and subcommand. */
const FLAGS: Record<string, Flags | string> = {
  "git add": "-A|--all -u|--update -f|--force -n|--dry-run -p|--patch -i|--interactive -N|--intent-to-add",
  "git am": "-n|--no-verify -3|--3way -s|--signoff --abort",
  "git branch": {
    options: "-d|--delete -f|--force -m|--move -a|--all -r|--remotes -u|--set-upstream-to=",
    short: { "-D": ["-d", "-f"], "-M": ["-m", "-f"] },
  },
  "git checkout": "-f|--force -b= -B= -p|--patch -q|--quiet -m|--merge -t|--track --orphan= --ours --theirs",
  "git cherry-pick": "-n|--no-commit -m|--mainline= -e|--edit -s|--signoff -X|--strategy-option= --abort",
  "git clean": "-f|--force -n|--dry-run -i|--interactive -q|--quiet -e|--exclude=",
  "git clone":
    "-b|--branch= -o|--origin= -c|--config= -q|--quiet -n|--no-checkout --depth= --filter= --reference=",
  "git commit": `${GIT_MESSAGE} -n|--no-verify -a|--all -q|--quiet -s|--signoff -e|--edit -p|--patch -v|--verbose
    -S|--gpg-sign -C|--reuse-message= -c|--reedit-message= -t|--template= --author= --date= --trailer= --fixup=
    --squash= --amend --no-edit --no-gpg-sign --allow-empty --allow-empty-message --dry-run -h|--help`,
  "git config": "-f|--file= -l|--list --global --system --local --get --get-all --unset --unset-all",
  "git merge": `${GIT_MESSAGE} ${GIT_STRATEGY} -n|--no-stat -q|--quiet --no-verify --no-ff --ff-only --squash
    --no-commit --abort`,
  "git pull": `${GIT_STRATEGY} -r|--rebase -f|--force -q|--quiet -n|--no-stat --no-verify`,
  "git push": `-f|--force -n|--dry-run -d|--delete -u|--set-upstream -q|--quiet -o|--push-option= --no-verify
    --force-with-lease --force-if-includes --mirror --all --tags -h|--help`,
  "git rebase": `${GIT_STRATEGY} -i|--interactive -x|--exec= -f|--force-rebase -q|--quiet -n|--no-stat --onto=
    --no-verify --continue --skip --abort --quit`,
  "git reset": "-q|--quiet -p|--patch --hard --soft --mixed --merge --keep",
  "git restore": "-s|--source= -S|--staged -W|--worktree -p|--patch -q|--quiet",
  "git revert": "-n|--no-commit -m|--mainline= -e|--edit -s|--signoff --abort",
  "git rm": "-f|--force -n|--dry-run -q|--quiet --cached",
  "git stash": "-m|--message= -u|--include-untracked -a|--all -k|--keep-index -q|--quiet",
  "git switch": "-f|--force|--discard-changes -c|--create= -C|--force-create= -d|--detach",
  "git tag": `${GIT_MESSAGE} -f|--force -d|--delete -a|--annotate -s|--sign`,
  "git worktree": "-f|--force -b= -B=",
  rm: "-r|-R|--recursive -f|--force -d|--dir -v|--verbose --no-preserve-root",
  cp: `${COPY} -r|-R|--recursive -a|--archive`,
  mv: COPY,
  ln: `${COPY} -s|--symbolic`,
  chmod: "-R|--recursive",
  chown: "-R|--recursive",
  sed: "-i|--in-place -n|--quiet|--silent -E|-r|--regexp-extended -e|--expression= -f|--file=",
  curl: `-k|--insecure -L|--location -s|--silent -f|--fail -O|--remote-name -o|--output= -X|--request= -d|--data=
    -H|--header= -u|--user= -F|--form= -T|--upload-file= -A|--user-agent= -m|--max-time= -w|--write-out= -x|--proxy=`,
  "npm install": `${NODE_INSTALL} -w|--workspace= --prefix= --omit= --include= --loglevel= --cache=`,
  "npm publish": "-f|--force --tag= --access= --dry-run",
  "pnpm install": `${NODE_INSTALL} -F|--filter= -C|--dir=`,
  "pnpm add": `${NODE_INSTALL} -F|--filter= -C|--dir=`,
  "yarn add": NODE_INSTALL,
  "bun add": `${NODE_INSTALL} -d|--development`,
  "pip install": `-U|--upgrade -e|--editable= -r|--requirement= -c|--constraint= -i|--index-url= -t|--target=
    -f|--find-links= -q|--quiet -I|--ignore-installed --extra-index-url= --trusted-host= --prefix= --root=
    --no-binary= --only-binary= --timeout= --python= --user --dry-run --break-system-packages`,
  make: "-C|--directory= -f|--file= -s|--silent -k|--keep-going -i|--ignore-errors -B|--always-make -n|--dry-run",
  pytest: "-x|--exitfirst -q|--quiet -v|--verbose --lf|--last-failed -k= -m= -p= -n|--numprocesses=",
  jest: "-u|--updateSnapshot -t|--testNamePattern= -i|--runInBand -o|--onlyChanged",
  vitest: "-u|--update -t|--testNamePattern= -w|--watch",
  "docker run": CONTAINER_RUN,
  "docker exec": CONTAINER_RUN,
  "docker rm": "-f|--force -v|--volumes",
  "docker rmi": "-f|--force",
  "kubectl delete": "-A|--all-namespaces -n|--namespace= -f|--filename= -l|--selector= --all --force",
};

interface Syntax {
  valued: string;
  /** Each spelling, with the first spellings of the options that it stands for. */
  meanings: Map<string, string[]>;
}

const SYNTAXES = new Map(Object.entries(FLAGS).map(([command, flags]) => [command, syntaxOf(flags)]));

function syntaxOf(flags: Flags | string): Syntax {
  const { options, short = {} } = typeof flags === "string" ? { options: flags } : flags;
  const meanings = new Map(Object.entries(short));
  const valued: string[] = [];
  for (const option of options.split(/\s+/)) {
    const spellings = option.replace(/=$/, "").split("|");
    for (const spelling of spellings) meanings.set(spelling, spellings.slice(0, 1));
    if (option.endsWith("=")) valued.push(...spellings);
  }
  return { valued: valued.join(" "), meanings };
}

/** A command's arguments, in which every spelling of an option is the same option. */
export interface Invocation extends Arguments {
  /** The program, with its subcommand if the options are that one's: `git commit`. */
  command: string;
  /** Whether the catalog knows the command's options. If not, a value may be taken for an operand. */
  isKnown: boolean;
}

/**
 * Reads a command whose own options before the subcommand are gone, as in the last of `readingsOf`.
 *
 * @example
 * invocationOf(["git", "commit", "-anm", "x"]).has("--no-verify"); // true
 */
export function invocationOf([program = "", ...args]: readonly string[]): Invocation {
  const hasSubcommand = program === "git" || SYNTAXES.has(`${program} ${args[0]}`);
  const command = hasSubcommand ? `${program} ${args[0] ?? ""}` : program;
  const syntax = SYNTAXES.get(command);
  const parsed = parseArguments(args.slice(hasSubcommand ? 1 : 0), syntax?.valued);
  const meaningOf = (name: string) => syntax?.meanings.get(name) ?? completed(name, syntax) ?? [name];
  const options = parsed.options.flatMap(([name, value]) =>
    meaningOf(name).map((meaning): Arguments["options"][number] => [meaning, value]),
  );
  // A refspec that starts with a plus is pushed by force.
  if (command === "git push" && parsed.operands.some((word) => word.startsWith("+")))
    options.push(["-f", undefined]);
  const given = new Set(options.map(([name]) => name));
  return {
    command,
    isKnown: syntax !== undefined,
    operands: parsed.operands,
    options,
    has: (...names) => names.some((name) => meaningOf(name).every((meaning) => given.has(meaning))),
    values(...names) {
      const wanted = names.flatMap(meaningOf);
      return options.flatMap(([name, value]) =>
        wanted.includes(name) && value !== undefined ? [value] : [],
      );
    },
  };
}

/** Git and GNU programs accept any beginning of a long option that fits only one. */
function completed(name: string, syntax: Syntax | undefined): string[] | undefined {
  if (!syntax || !name.startsWith("--") || name.length < 4) return undefined;
  const [only, ...others] = [...syntax.meanings.keys()].filter((spelling) => spelling.startsWith(name));
  return only && others.length === 0 ? syntax.meanings.get(only) : undefined;
}
