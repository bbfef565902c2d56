// The options of an import, as a form holds them. docs/recordings.md explains each.
import { Check, NumberField, TextField } from "@/ui/Form";
import { listOf, numberOf, numbersByName } from "@/ui/values";

/** Where one of a plant's signals comes from. An empty column leaves it to the server to find by name. */
export interface Mapping {
  column: string;
  unit: string;
  scale: string;
  emg: boolean;
}

export const unmapped: Mapping = { column: "", unit: "", scale: "", emg: false };

export const defaultSettings = {
  plant: "",
  mappings: {} as Record<string, Mapping>,
  ...{ time: "", trial: "", rate: "", encoding: "", ignore: "", fillGaps: "", splitAtGaps: false },
  ...{ lowpass: "", resample: "", cut: "", from: "", to: "", offset: "" },
};
export type Settings = typeof defaultSettings;

export function optionsOf(settings: Settings) {
  const mappings = Object.entries(settings.mappings);
  const given = (field: "column" | "unit" | "scale") =>
    mappings.filter(([, mapping]) => mapping[field] !== "").map(([name, mapping]) => [name, mapping[field]] as const);
  const { time, trial, encoding, splitAtGaps, cut, from, to } = settings;
  if ((from === "") !== (to === "")) throw new Error("give both the start and the end of the window, or neither");
  return {
    ...{ time, trial, encoding, splitAtGaps, cut },
    rate: numberOf(settings.rate),
    ignore: listOf(settings.ignore),
    fillGaps: numberOf(settings.fillGaps),
    map: Object.fromEntries(given("column")),
    unit: Object.fromEntries(given("unit")),
    scale: Object.fromEntries(given("scale").map(([name, text]) => [name, Number(text)])),
    offset: numbersByName(settings.offset, "Offsets"),
    emg: mappings.filter(([, { emg }]) => emg).map(([name]) => name),
    lowpass: numberOf(settings.lowpass),
    resample: numberOf(settings.resample),
    window: from === "" ? undefined : { start: Number(from), end: Number(to) },
  };
}

export interface SettingsProps {
  settings: Settings;
  onChange(settings: Settings): void;
}

function binder({ settings, onChange }: SettingsProps) {
  return (name: Exclude<keyof Settings, "mappings" | "splitAtGaps">) => ({
    value: settings[name],
    onChange: (value: string) => onChange({ ...settings, [name]: value }),
  });
}

export function ReadingFields(props: SettingsProps) {
  const { settings, onChange } = props;
  const bind = binder(props);
  return (
    <div class="fields">
      <TextField label="Time column" hint="--time" {...bind("time")} />
      <NumberField label="Rate (Hz)" hint="--rate, where there is no time column" min={0} {...bind("rate")} />
      <TextField label="Trial column" hint="--trial" {...bind("trial")} />
      <TextField label="Columns to leave out" hint="--ignore, with commas between" {...bind("ignore")} />
      <TextField label="Encoding" hint="--encoding, such as windows-1252" {...bind("encoding")} />
      <NumberField label="Fill gaps up to (s)" hint="--fill-gaps" min={0} {...bind("fillGaps")} />
      <Check
        label="Start a new trial at each gap (--split-at-gaps)"
        checked={settings.splitAtGaps}
        onChange={(splitAtGaps) => onChange({ ...settings, splitAtGaps })}
      />
    </div>
  );
}

export function TreatmentFields(props: SettingsProps) {
  const bind = binder(props);
  return (
    <div class="fields">
      <NumberField label="Low-pass filter (Hz)" hint="--lowpass" min={0} {...bind("lowpass")} />
      <NumberField label="Resample (Hz)" hint="--resample" min={0} {...bind("resample")} />
      <TextField label="Offsets" hint="--offset, as in q=0.1" {...bind("offset")} />
      <TextField label="Cut a trial at each" hint="--cut, as in q>34deg" {...bind("cut")} />
      <NumberField label="Window start (s)" hint="--window, from that event" {...bind("from")} />
      <NumberField label="Window end (s)" {...bind("to")} />
    </div>
  );
}
