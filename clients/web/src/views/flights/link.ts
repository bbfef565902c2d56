// A station's end of one flight: it keeps the duties in flights.proto, and knows what to tell the pilot.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { useLayoutEffect, useState } from "preact/hooks";

import { duplex, type Duplex } from "@/api/client";
import {
  FlightPause_Cause as Cause,
  Flights,
  type FlightEnded,
  type FlightOpened,
  type FlyReply,
  type FlyRequestSchema,
  type OpenFlightSchema,
} from "@/gen/understudy/v1/flights_pb";

import { LiveFilm, type Picture } from "./film";

export { Cause };

export type Phase = "opening" | "ready" | "counting" | "flying" | "paused" | "ended" | "failed";

/** A free flight's options, or else the participant's next trial, which counts down before it moves. */
export type Opening = MessageInitShape<typeof OpenFlightSchema> | "trial";

const reportMilliseconds = 50;
const countMilliseconds = 600;
/** Beyond the time between frames. The server has paused long before, but could not say so. */
const silenceMilliseconds = 1000;

export class FlightLink {
  phase: Phase = "opening";
  count = 0;
  cause = Cause.ASKED;
  opened?: FlightOpened;
  ended?: FlightEnded;
  error?: Error;

  private readonly call: Duplex<typeof FlyRequestSchema>;
  private readonly stop = new AbortController();
  private readonly timer = setInterval(() => this.keepUp(), reportMilliseconds);
  private film?: LiveFilm;
  private axes: number[] = [];
  private sequence = 0;
  private drawn = 0;
  private reported = 0;
  /** When the last frame came, or the last count was shown. */
  private since = 0;

  constructor(
    private readonly opening: Opening,
    private readonly changed: () => void,
  ) {
    this.call = duplex(opening === "trial" ? Flights.method.flyTrial : Flights.method.fly, {
      onMessage: (reply) => this.receive(reply),
      onEnd: (error) => {
        this.error = error;
        if (!this.ended) this.enter("failed");
      },
    });
    this.call.send({ kind: { case: "open", value: opening === "trial" ? {} : opening } });
    addEventListener("blur", () => this.pause(Cause.HIDDEN), this.stop);
    document.addEventListener("visibilitychange", () => document.hidden && this.pause(Cause.HIDDEN), this.stop);
  }

  /** Once it has opened. Only a frame that has been drawn counts as seen. */
  readonly picture = (): Picture => {
    const picture = this.film!.picture();
    this.drawn = picture.frame.tick;
    return picture;
  };

  hold(axes: number[]): void {
    this.axes = axes;
    ++this.sequence;
    this.report();
  }

  go(): void {
    if (this.phase !== "ready" && this.phase !== "paused") return;
    this.count = this.opening === "trial" ? 3 : 0;
    this.countDown();
  }

  pause(cause: Cause): void {
    if (this.phase !== "flying" && this.phase !== "counting") return;
    this.call.send({ kind: { case: "pause", value: cause } });
    this.cause = cause;
    this.enter("paused");
  }

  assist(method: string): void {
    this.call.send({ kind: { case: "assist", value: method } });
  }

  close(): void {
    this.stop.abort();
    clearInterval(this.timer);
    this.call.cancel();
  }

  private enter(phase: Phase): void {
    this.phase = phase;
    this.since = performance.now();
    this.changed();
  }

  private countDown(): void {
    this.enter(this.count > 0 ? "counting" : "flying");
    if (this.count > 0) return;
    this.report();
    this.call.send({ kind: { case: "resume", value: true } });
  }

  private report(): void {
    this.reported = this.drawn;
    this.call.send({ kind: { case: "input", value: { axes: this.axes, seen: this.drawn, sequence: this.sequence } } });
  }

  private keepUp(): void {
    const waited = performance.now() - this.since;
    if (this.reported !== this.drawn) this.report();
    if (this.phase === "counting" && waited >= countMilliseconds) {
      --this.count;
      this.countDown();
    } else if (this.phase === "flying") {
      const tick = 1000 / (this.opened!.scenery!.rate * this.opened!.timeScale);
      if (waited > tick + silenceMilliseconds && !this.film!.over) this.pause(Cause.SLOW_LINK);
    }
  }

  private receive({ kind }: FlyReply): void {
    if (kind.case === "opened") {
      this.opened = kind.value;
      this.film = new LiveFilm(kind.value.frame!, kind.value.timeScale);
      this.enter("ready");
      if (this.opening === "trial" && !document.hidden) this.go();
    } else if (kind.case === "frame") {
      this.film!.add(kind.value);
      if (this.phase === "flying") this.since = performance.now();
    } else if (kind.case === "paused") {
      // This asks for the pause again, in case a `resume` has crossed the server's news.
      this.pause(kind.value.cause);
    } else if (kind.case === "ended") {
      this.ended = kind.value;
      this.enter("ended");
    }
  }
}

/** Opens a flight whenever `inputs` change, unless there is no `opening`. */
export function useFlight(opening: Opening | undefined, inputs: unknown[]): FlightLink | undefined {
  const [state, setState] = useState<{ link?: FlightLink }>({});
  useLayoutEffect(() => {
    const link: FlightLink | undefined = opening && new FlightLink(opening, () => setState({ link }));
    setState({ link });
    return () => link?.close();
    // eslint-disable-next-line react-hooks/exhaustive-deps -- The caller lists the inputs.
  }, inputs);
  return state.link;
}
