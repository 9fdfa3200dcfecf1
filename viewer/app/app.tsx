import "./app.css";
import { useEffect, useState } from "react";
import { ComparePage } from "./compare/compare.js";
import { exportedRun } from "./model/api.js";
import { useKeys } from "./model/keys.js";
import { place, queueHref } from "./model/place.js";
import { usePreference } from "./model/preference.js";
import { useLiveUpdates } from "./model/queries.js";
import { navigate, useRoute } from "./model/route.js";
import { LeaderboardPage } from "./pages/leaderboard.js";
import { PatternsPage } from "./pages/patterns.js";
import { QueuePage } from "./pages/queue.js";
import { RunPage } from "./run/run-page.js";
import { Shortcuts } from "./shortcuts.js";
import { Boundary, Empty, Failure } from "./ui/states.js";
import { Decided } from "./verdict/decided.js";

const PAGES = [
  { path: "/", label: "Runs", Page: QueuePage },
  { path: "/findings", label: "Findings", Page: PatternsPage },
  { path: "/leaderboard", label: "Leaderboard", Page: LeaderboardPage },
  { path: "/compare", label: "Compare", Page: ComparePage },
];

// Each page starts with the focus, so that Enter acts on it and not on the link that led there.
const takeFocus = (page: HTMLElement | null) => page?.focus();

export function App() {
  const { path, params } = useRoute();
  const run = exportedRun ?? path.match(/^\/runs\/([\w-]+)$/)?.[1];
  const page = PAGES.find((candidate) => candidate.path === (run ? "/" : path));
  const [helping, setHelping] = useState(false);
  const toggleTheme = useTheme();
  const live = useLiveUpdates(run);
  useKeys({
    "?": () => setHelping(true),
    t: toggleTheme,
    q: exportedRun ? undefined : () => path !== "/" && navigate(queueHref()),
  });
  useEffect(() => {
    document.title = `${run ?? page?.label ?? "Not found"} · Proctor`;
    if (run) place.run = run;
  }, [run, page]);

  return (
    <div className="app">
      <header className="app-bar">
        <strong className="brand">Proctor</strong>
        {exportedRun ? (
          <span className="muted">An exported run: redacted and read-only</span>
        ) : (
          <nav className="tabs" aria-label="Pages">
            {PAGES.map((link) => (
              <a
                key={link.path}
                href={link.path === "/" && path !== "/" ? queueHref() : `#${link.path}`}
                aria-current={link === page}
              >
                {link.label}
              </a>
            ))}
          </nav>
        )}
        <span className="grow" />
        <button type="button" className="muted inline" onClick={toggleTheme}>
          Theme <kbd>t</kbd>
        </button>
        <button type="button" className="muted inline" onClick={() => setHelping(true)}>
          Keys <kbd>?</kbd>
        </button>
      </header>
      <main key={path} className="pane" tabIndex={-1} ref={takeFocus}>
        {live.error && <Failure error={live.error} retry={live.refetch} />}
        {params.decided && <Decided run={params.decided} />}
        {live.data !== undefined && (
          <Boundary>
            {run ? <RunPage run={run} /> : page ? <page.Page /> : <Empty title="There is no such page" />}
          </Boundary>
        )}
      </main>
      {helping && <Shortcuts onClose={() => setHelping(false)} />}
    </div>
  );
}

/** Follows the system until the person chooses. Returns the toggle. */
function useTheme(): () => void {
  const [theme, setTheme] = usePreference("theme");
  useEffect(() => {
    if (theme) document.documentElement.dataset.theme = theme;
  }, [theme]);
  const isDark = () => (theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
  return () => setTheme(isDark() ? "light" : "dark");
}
