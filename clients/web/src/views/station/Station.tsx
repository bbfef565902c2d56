// A participant's whole study. The server knows their place in it, so the page can be reloaded at any time.
import "./station.css";

import { useLayoutEffect, useState } from "preact/hooks";

import { ApiError, call, Code, setToken } from "@/api/client";
import { Participation, type Step } from "@/gen/understudy/v1/studies_pb";
import { useUrl } from "@/shell/router";
import { useAction } from "@/ui/load";
import { Problem } from "@/ui/Page";

import { ControllerCheck } from "./ControllerCheck";
import { Panel, Paragraphs } from "./Panel";
import { Questionnaire } from "./Questionnaire";
import { RobotTrial } from "./RobotTrial";
import { Trials } from "./Trials";

function StepView({ step, onStep }: { step: Step; onStep(step: Step): void }) {
  const key = `understudy.checked.${step.participant}`;
  const [checked, setChecked] = useState(sessionStorage.getItem(key) !== null);
  const complete = useAction(async (answers: Record<string, string> = {}) => {
    onStep(await call(Participation.method.completeStep, { number: step.number, answers }));
  });
  const { kind } = step;
  switch (kind.case) {
    case "instructions":
      return (
        <Panel key={step.number} title="Instructions" action="Continue" onGo={() => complete.run()}>
          <Paragraphs text={kind.value.text} />
          <Problem error={complete.error} />
        </Panel>
      );
    case "questionnaire":
      return <Questionnaire key={step.number} of={kind.value} submit={complete} />;
    case "trial":
      if (kind.value.onRobot) return <RobotTrial trial={kind.value} onStep={onStep} />;
      if (checked)
        return <Trials key={`${kind.value.practice} ${kind.value.block}`} trial={kind.value} onStep={onStep} />;
      return (
        <ControllerCheck
          onDone={() => {
            sessionStorage.setItem(key, "");
            setChecked(true);
          }}
        />
      );
    default:
      return (
        <Panel title="You have finished">
          <Paragraphs text={kind.value?.text ?? ""} />
          <p>
            Everything is saved, and you may close this page. Keep your code, <strong>{step.participant}</strong>: with
            it you can ask the researchers to erase your data.
          </p>
        </Panel>
      );
  }
}

function Study({ token }: { token: string }) {
  const [step, setStep] = useState<Step>();
  const [refused, setRefused] = useState(token === "");
  const load = useAction(async () => setStep(await call(Participation.method.getStep, {})));
  useLayoutEffect(() => {
    setToken(token, () => setRefused(true));
    if (token) void load.run();
    // eslint-disable-next-line react-hooks/exhaustive-deps -- Another token is another Study.
  }, []);

  if (refused || (load.error instanceof ApiError && load.error.code === Code.permissionDenied)) {
    return (
      <Panel title="This link does not work">
        <p>
          It may be incomplete, or have been replaced. Please open the whole link again, or ask the researcher for a new
          one.
        </p>
      </Panel>
    );
  }
  if (load.error) {
    return (
      <Panel title="The study could not be reached" action="Try again" onGo={load.run}>
        <Problem error={load.error} />
      </Panel>
    );
  }
  if (!step) return <p class="loading muted">Loading…</p>;
  return (
    <>
      <header>
        <progress aria-label="Your progress" max={Math.max(step.count - 1, 1)} value={step.number - 1} />
        <span class="muted">Your code: {step.participant}</span>
      </header>
      <StepView step={step} onStep={setStep} />
    </>
  );
}

export function Station() {
  // The token stays in the fragment, which is never sent to a server, and survives a reload.
  const token = new URLSearchParams(useUrl().hash.slice(1)).get("token")?.match(/^[\x21-\x7e]+$/)?.[0] ?? "";
  return (
    <main class="station">
      <Study key={token} token={token} />
    </main>
  );
}
