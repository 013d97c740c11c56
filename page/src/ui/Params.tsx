/** A control for each `param`. It overrides the script's value and leaves the text alone. */
import { useSignal, useSignalEffect } from "@preact/signals";
import { acknowledged, command } from "../connection";
import { cssToHex, withAlphaOf } from "../editor/colors";
import type { Param, ParamValue } from "../protocol";
import { params, sentence } from "../store";
import { IconButton, Prose, TextBox } from "./controls";

export function Params() {
  const { params: all = [], errors = {} } = params.value ?? {};
  if (all.length === 0)
    return (
      <p class="empty">
        <Prose text="Write `param size = 40 in 0..100` and get a slider here." />
      </p>
    );
  const longest = Math.max(...all.map(({ name }) => name.length));
  return (
    <div class="params" style={{ "--name-length": longest }}>
      {all.map((param) => (
        <Row key={param.name} param={param} error={Object.hasOwn(errors, param.name) ? errors[param.name] : ""} />
      ))}
    </div>
  );
}

function Row({ param, error }: { param: Param; error?: string }) {
  const { name } = param;
  // The control shows the user's value until the worker has taken or refused it.
  const requested = useSignal<ParamValue | null>(null);
  useSignalEffect(() => void (acknowledged.value && (requested.value = null)));

  function set(value: ParamValue | null): void {
    const isExpression = param.kind === "expression" && typeof value === "string";
    if (command("param", { name, value: isExpression ? { expression: value } : value })) requested.value = value;
  }

  return (
    <div class="param">
      <label for={`param-${name}`} title={name}>
        {name}
      </label>
      <Control param={{ ...param, value: requested.value ?? param.value }} set={set} />
      <IconButton icon="reset" label={`Reset ${name}`} disabled={!param.overridden} onClick={() => set(null)} />
      {error && (
        <p class="refusal" role="alert">
          <Prose text={sentence(error)} />
        </p>
      )}
    </div>
  );
}

interface ControlProps {
  param: Param;
  set(value: ParamValue): void;
}

function Control({ param, set }: ControlProps) {
  const id = `param-${param.name}`;
  const text = String(param.value);
  switch (param.kind) {
    case "other":
      return <output id={id}>{text}</output>;
    case "bool":
      return (
        <div>
          <input
            id={id}
            type="checkbox"
            role="switch"
            checked={param.value === true}
            onChange={(e) => set(e.currentTarget.checked)}
          />
        </div>
      );
    case "string":
      return <input id={id} type="text" value={text} onInput={(e) => set(e.currentTarget.value)} />;
    case "expression":
      return <TextBox id={id} type="text" class="expression" title={text} value={text} onCommit={set} />;
    case "color": {
      const hex = cssToHex(text) ?? "#000000";
      const pick = (picked: string) => set(withAlphaOf(hex, picked));
      return (
        <div>
          <input
            id={id}
            type="color"
            class="swatch"
            value={hex.slice(0, 7)}
            onInput={(e) => pick(e.currentTarget.value)}
          />
          <TextBox type="text" aria-label={`Value of ${param.name}`} value={text} onCommit={set} />
        </div>
      );
    }
    case "int":
    case "float":
      return <NumberControl param={param} set={set} />;
  }
}

/** The box sends whatever number is typed, so that the worker can say why it refuses one. */
function NumberControl({ param: { name, kind, value, range }, set }: ControlProps) {
  const id = `param-${name}`;
  return (
    <div>
      {range && (
        <input
          id={id}
          type="range"
          min={range[0]}
          max={range[1]}
          step={kind === "int" ? 1 : 10 ** Math.floor(Math.log10((range[1] - range[0]) / 100 || 1))}
          value={Number(value)}
          style={{ "--filled": `${((Number(value) - range[0]) / (range[1] - range[0])) * 100}%` }}
          onInput={(e) => set(e.currentTarget.valueAsNumber)}
        />
      )}
      <TextBox
        id={range ? undefined : id}
        aria-label={range ? `Value of ${name}` : undefined}
        type="number"
        step={kind === "int" ? 1 : "any"}
        value={String(value)}
        onCommit={(typed) => set(typed === "" ? typed : Number(typed))}
      />
    </div>
  );
}
