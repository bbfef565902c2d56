import { useState } from "preact/hooks";

import type { Question, Step_Questionnaire } from "@/gen/understudy/v1/studies_pb";
import { Form } from "@/ui/Form";
import type { Action } from "@/ui/load";
import { Problem } from "@/ui/Page";

import { Panel } from "./Panel";

/** Each takes at most three bytes of the server's 4,000. */
const mostCharacters = 1300;

function Answer({ question, value, onChange }: { question: Question; value: string; onChange(value: string): void }) {
  const { name, text, optional, scale, choices } = question;
  const title = `${text}${optional ? " (optional)" : ""}`;
  if (!scale && choices.length === 0) {
    return (
      <label class="question">
        <span>{title}</span>
        <textarea
          rows={3}
          maxLength={mostCharacters}
          required={!optional}
          value={value}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      </label>
    );
  }
  const options = scale ? Array.from({ length: scale.high - scale.low + 1 }, (_, i) => String(scale.low + i)) : choices;
  return (
    <fieldset class="question">
      <legend>{title}</legend>
      <div class={scale ? "scale" : "choices"}>
        {scale?.lowLabel && <span class="muted">{scale.lowLabel}</span>}
        {options.map((option) => (
          <label key={option}>
            <input
              type="radio"
              name={name}
              required={!optional}
              checked={value === option}
              onChange={() => onChange(option)}
            />
            {option}
          </label>
        ))}
        {scale?.highLabel && <span class="muted">{scale.highLabel}</span>}
      </div>
      {optional && value && (
        <button type="button" onClick={() => onChange("")}>
          Leave it unanswered
        </button>
      )}
    </fieldset>
  );
}

export function Questionnaire({ of, submit }: { of: Step_Questionnaire; submit: Action<[Record<string, string>]> }) {
  const [answers, setAnswers] = useState(new Map<string, string>());
  return (
    <Panel title={of.title || "A few questions"}>
      <Form onSubmit={() => submit.run(Object.fromEntries([...answers].filter(([, answer]) => answer)))}>
        {of.questions.map((question) => (
          <Answer
            key={question.name}
            question={question}
            value={answers.get(question.name) ?? ""}
            onChange={(value) => setAnswers((earlier) => new Map(earlier).set(question.name, value))}
          />
        ))}
        <Problem error={submit.error} />
        <button class="primary" aria-busy={submit.busy}>
          Continue
        </button>
      </Form>
    </Panel>
  );
}
