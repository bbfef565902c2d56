// The state of work that a view waits for.
import { useCallback, useEffect, useMemo, useRef, useState } from "preact/hooks";

export interface Load<T> {
  value?: T;
  error?: Error;
  loading: boolean;
  /** Loads again, and keeps showing the value meanwhile. */
  reload(): void;
}

/** Loads at first and whenever `inputs` change. With `refreshSeconds`, also that long after each time, while visible. */
export function useLoad<T>(
  load: (signal: AbortSignal) => Promise<T>,
  inputs: unknown[],
  { refreshSeconds = 0 } = {},
): Load<T> {
  // eslint-disable-next-line react-hooks/exhaustive-deps -- The caller lists the inputs.
  const wanted = useMemo(() => ({ load }), inputs);
  const [round, setRound] = useState(0);
  const [outcome, setOutcome] = useState<{ of: unknown; value?: T; error?: Error }>();
  const reload = useCallback(() => setRound((last) => last + 1), []);

  useEffect(() => {
    const stop = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const refresh = () => {
      if (refreshSeconds > 0) timer = setTimeout(() => (document.hidden ? refresh() : reload()), 1000 * refreshSeconds);
    };
    const settle = (result: { value?: T; error?: Error }) => {
      if (stop.signal.aborted) return;
      setOutcome({ of: wanted, ...result });
      refresh();
    };
    wanted.load(stop.signal).then(
      (value) => settle({ value }),
      (error: Error) => settle({ error }),
    );
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [wanted, round, refreshSeconds, reload]);

  if (outcome?.of !== wanted) return { loading: true, reload };
  return { value: outcome.value, error: outcome.error, loading: false, reload };
}

export interface Action<Arguments extends unknown[]> {
  /** Does nothing while it is busy, and never throws. */
  run(...values: Arguments): Promise<void>;
  busy: boolean;
  error?: Error;
}

/** Work that a button starts. */
export function useAction<Arguments extends unknown[]>(act: (...values: Arguments) => unknown): Action<Arguments> {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  const running = useRef(false);
  async function run(...values: Arguments) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await act(...values);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: error as Error });
    }
    running.current = false;
  }
  return { ...state, run };
}
