import { keepPreviousData, QueryClient, skipToken, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { Page } from "../../record/page.js";
import { type Answer, ask, exportedRun, type Params, type QueryName } from "./api.js";

const POLL_MS = 1000;
const VERIFYING_POLL_MS = 250;

export const queryClient = new QueryClient({
  defaultOptions: {
    // `always`: loopback and an exported file both work while the browser believes that it is offline.
    queries: { networkMode: "always", retry: false, refetchOnWindowFocus: false, gcTime: 60_000 },
    mutations: { networkMode: "always" },
  },
});

/** With `steady`, the last answer stays up until the next arrives, so that stepping does not flicker. */
export function useAnswer<Name extends QueryName>(
  name: Name,
  params: Params<Name> | undefined,
  { steady = false } = {},
) {
  return useQuery<Answer<Name>>({
    queryKey: [name, params],
    queryFn: params === undefined ? skipToken : () => ask(name, params),
    // Contents are addressed by hash, so they never go stale.
    staleTime: name === "content" ? Number.POSITIVE_INFINITY : 0,
    placeholderData: steady && params !== undefined ? keepPreviousData : undefined,
    refetchInterval: ({ state }) =>
      name === "verdict" && (state.data as Answer<"verdict"> | undefined)?.verifying
        ? VERIFYING_POLL_MS
        : false,
  });
}

type PagedName = { [Name in QueryName]: Answer<Name> extends Page<unknown> ? Name : never }[QueryName];

function keepContents(run: unknown, { contents }: Answer<"changes">): void {
  for (const { hash, content } of contents) queryClient.setQueryData(["content", { run, hash }], content);
}

/** A paged answer as one growing list. `more` is set while there is a page to fetch. */
export function usePages<Name extends PagedName>(name: Name, params: Params<Name>) {
  const query = useInfiniteQuery({
    queryKey: [name, params],
    async queryFn({ pageParam }) {
      const page = (await ask(name, { ...params, cursor: pageParam })) as Page<unknown>;
      if ("contents" in page && "run" in params) keepContents(params.run, page as Answer<"changes">);
      return page;
    },
    initialPageParam: 0,
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
  });
  const pages = query.data?.pages;
  const data = useMemo(
    () => pages?.[0] && ({ ...pages[0], items: pages.flatMap((page) => page.items) } as Answer<Name>),
    [pages],
  );
  const idle = !query.isFetching && !query.error;
  const more = query.hasNextPage && idle ? query.fetchNextPage : undefined;
  return { data, more, idle, outdated: query.isPlaceholderData, error: query.error, refetch: query.refetch };
}

export function refreshAll(): Promise<void> {
  return queryClient.invalidateQueries({
    predicate: ({ queryKey: [name] }) => name !== "content" && name !== "revision",
  });
}

/**
 * Refreshes what is on screen whenever the run (or with none, the store) changes. A page waits for the first
 * answer, so that no change can fall between its own questions and this one.
 */
export function useLiveUpdates(run: string | undefined) {
  const queryKey = ["revision", run];
  return useQuery({
    queryKey,
    async queryFn() {
      if (exportedRun) return "exported";
      const known = queryClient.getQueryData(queryKey);
      const revision = await ask("revision", { run });
      // The next poll waits for this, so a busy run cannot pile up requests.
      if (known !== undefined && known !== revision) await refreshAll();
      return revision;
    },
    refetchInterval: !exportedRun && POLL_MS,
    gcTime: 0,
  });
}
