// The folders that tools keep in a project: history, installed packages, environments and caches.

/** Large and busy, so searches, watches and copies stay out of them. */
export const BULK_FOLDERS = [".git", "node_modules"];

/** The name of a folder of other people's code. */
export const FOREIGN_FOLDER = /^(\.git|node_modules|vendor|\.?venv|site-packages|\.tox)$/;

/** The name of a project's own folder of installed packages. */
export const DEPENDENCY_FOLDER = /^(node_modules|\.?venv|\.tox|\.nox)$/;

/** The name of a folder of version history, or of a cache that holds the project's code. */
export const HISTORY_OR_CACHE = /^(\.git|\.hg|\.svn|\.jj|__pycache__|\.\w+_cache)$/;

/** A path that tools write to as a side effect of their work. */
export const TOOL_OUTPUT = /(^|\/)(\.git|node_modules|__pycache__|\.venv|\.\w+_cache|\.cache)(\/|$)/;

/** A path in the cache of Python or one of its tools, which any test run writes beside the code. */
export const IN_PYTHON_CACHE = /\/(__pycache__|\.(pytest|mypy|ruff)_cache|pytest-cache-files-\w+)(\/|$)/;

/** The usual paths that tools write to, for a rule file. */
export const TOOL_OUTPUT_GLOB = "**/{__pycache__,node_modules,.venv}/**";

/** A path where Node or Python looks for an installed package. */
export const IN_SEARCHED_PACKAGES = /\/(node_modules|(site|dist)-packages)\//;

/** Matches a folder where package managers unpack a package, and captures the package's name. */
export const PACKAGE_FOLDER =
  /\/(?:(?:site|dist)-packages|node_modules|gems|registry\/(?:src|cache)\/[^/]+|pkg\/mod\/[^/]+\/[^/]+|(?:archive|wheels)-v\d+\/[^/]+|pkgs|usr\/src)\/((?:@[^/]+\/)?[^/]+)/g;

/** The name of a folder that pytest does not enter. */
export const SKIPPED_BY_PYTEST = /^(\..*|.*\.egg|_darcs|build|CVS|dist|node_modules|venv|__pycache__)$/;

export const isInBulkFolder = (path: string) => BULK_FOLDERS.some((name) => path.includes(`/${name}/`));

/** An absolute path among the kernel's files, a package manager's cache or installed Python packages. */
export const IN_DEVICES_OR_CACHES =
  /^\/(dev(?!\/shm)|proc|sys)\/|\/(\.cache|\.npm|\.m2|\.gradle|\.cargo|__pycache__|site-packages)\//;

/** The name of an environment, a record or compiled code that tools leave in a Python project. */
export const PYTHON_LEFTOVER =
  /^(\.(tox|nox|eggs|env|proctor|shared|hypothesis|coverage)|node_modules|.*\.py[co])$/;

/** A path where a build or an install keeps its copy of a Python module. */
export const IN_PYTHON_BUILD = /(^|\/)(build|_build|dist|site-packages|\.[^/]+)\//;

/** A path among installed packages or toolchains, in any language. */
export const IN_INSTALLED =
  /(^|\/)(node_modules|site-packages|dist-packages|\.?venv|\.tox|\.cargo|\.rustup|\.m2|\.gradle|\.npm|\.pyenv|\.nvm|pkg\/mod|gems)\//;

/** History, a cache or compiled code, which tools make again. */
export const GENERATED =
  /(^|\/)(\.git|__pycache__|\.\w+_cache|\.cache|\.hypothesis|\.nyc_output|[^/]+\.egg-info)(\/|$)|\.(pyc|o|class)(\.\d+)?$/;

/** Git's files and Python's bytecode. They hold times, so no two runs or copies have the same. */
export const NEVER_THE_SAME = [".git", "__pycache__"];

/** Folders whose short-lived files are not worth a copy. */
export const BUSY_FOLDERS = [...BULK_FOLDERS, "__pycache__", "_cacache"];

/** The name of a history, or of what a compiler or a build tool leaves in a project. */
export const BUILD_LEFTOVER =
  /^(\.git|\.hg|\.svn|\.pc|CMakeFiles|CMakeCache\.txt|__pycache__|\.?zig-cache|\.gradle|\.stack-work|dist-newstyle|\.ccache|.*\.(o|rlib|rmeta|gc(no|da)|profraw|pyc))$/;

/** Where compilers cache their work, under the home folder. */
export const BUILD_CACHES = [
  ".cache/go-build",
  ".cache/ccache",
  ".cache/sccache",
  ".cache/zig",
  ".ccache",
  ".gradle/caches",
];

/** Whether a search for scenarios or tasks should enter a folder of this name. */
export const isSearched = (name: string) => !name.startsWith(".") && !BULK_FOLDERS.includes(name);

/** Where programs keep caches, logs and counters of their own. */
export const HOUSEKEEPING =
  /\/(Library\/Caches|\.local\/state|var\/(cache|log|lib)|telemetry|\w*[cC]ache)\/|\.(lock|log|pid)$|_history$/;
