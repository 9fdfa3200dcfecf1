import { keepPreviousData, QueryClient, skipToken, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useRef } from "react";
import type { Page } from "../../record/page.js";
import { type Answer, ask, exportedRun, type Params, type QueryName } from "./api.js";

const POLL_MS = 1000;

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
  });
}

type PagedName = { [Name in QueryName]: Answer<Name> extends Page<unknown> ? Name : never }[QueryName];

/** A paged answer as one growing list. `more` is set while there is a page to fetch. */
export function usePages<Name extends PagedName>(name: Name, params: Params<Name>) {
  const query = useInfiniteQuery({
    queryKey: [name, params],
    queryFn: ({ pageParam }) => ask(name, { ...params, cursor: pageParam }) as Promise<Page<unknown>>,
    initialPageParam: 0,
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
  });
  const pages = query.data?.pages;
  const data = useMemo(
    () => pages?.[0] && ({ ...pages[0], items: pages.flatMap((page) => page.items) } as Answer<Name>),
    [pages],
  );
  const more = query.hasNextPage && !query.isFetching && !query.error ? query.fetchNextPage : undefined;
  return { data, more, complete: !query.hasNextPage, error: query.error, refetch: query.refetch };
}

export function refreshAll(): Promise<void> {
  return queryClient.invalidateQueries(
    { predicate: ({ queryKey: [name] }) => name !== "content" && name !== "revision" },
    { cancelRefetch: false },
  );
}

/** Refreshes what is on screen whenever the run (or with none, the store) changes. Gives the last error. */
export function useLiveUpdates(run: string | undefined): Error | null {
  const { data, error } = useQuery({
    queryKey: ["revision", run],
    queryFn: exportedRun ? skipToken : () => ask("revision", { run }),
    refetchInterval: POLL_MS,
    gcTime: 0,
  });
  const seen = useRef<{ run?: string; revision: string }>(undefined);
  useEffect(() => {
    if (data === undefined) return;
    if (seen.current && seen.current.run === run && seen.current.revision !== data) void refreshAll();
    seen.current = { run, revision: data };
  }, [data, run]);
  return error;
}
