/** A control for each `param`. It overrides the script's value and leaves the text alone. */
import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { send } from "../connection";
import { cssToHex } from "../editor/colors";
import type { Param, ParamValue } from "../protocol";
import { piece } from "../store";
import { IconButton, Prose } from "./controls";

export function Params() {
  const params = piece.value?.params ?? [];
  if (params.length === 0)
    return (
      <p class="empty">
        <Prose text="Write `param size = 40 in 0..100` and get a slider here." />
      </p>
    );
  return (
    <div class="params">
      {params.map((param) => (
        <Row key={param.name} param={param} />
      ))}
    </div>
  );
}

function Row({ param }: { param: Param }) {
  const { name } = param;
  // While a control is in use it shows the user's value, which the worker's answers trail behind.
  const held = useSignal<ParamValue | null>(null);
  useEffect(() => {
    if (held.value === param.value) held.value = null;
  }, [param.value]);

  function set(value: ParamValue | null): void {
    held.value = value;
    send("param", { name, value });
  }

  return (
    <div class="param" onFocusOut={() => (held.value = null)}>
      <label for={`param-${name}`} title={name}>
        {name}
      </label>
      <Control param={{ ...param, value: held.value ?? param.value }} set={set} />
      <IconButton icon="reset" label={`Reset ${name}`} disabled={!param.overridden} onClick={() => set(null)} />
    </div>
  );
}

function Control({ param: { name, kind, value, range }, set }: { param: Param; set(value: ParamValue): void }) {
  const id = `param-${name}`;
  if (kind === "other") return <output id={id}>{value}</output>;
  if (kind === "bool") {
    return (
      <div>
        <input
          id={id}
          type="checkbox"
          role="switch"
          checked={value === true}
          onChange={(e) => set(e.currentTarget.checked)}
        />
      </div>
    );
  }
  if (kind === "string")
    return <input id={id} type="text" value={String(value)} onInput={(e) => set(e.currentTarget.value)} />;
  if (kind === "color") {
    const hex = cssToHex(String(value)) ?? "#000000";
    return (
      <div>
        <input
          id={id}
          type="color"
          class="swatch"
          value={hex.slice(0, 7)}
          onInput={(e) => set(e.currentTarget.value + hex.slice(7))}
        />
        <input
          type="text"
          aria-label={`Value of ${name}`}
          value={String(value)}
          onChange={(e) => set(e.currentTarget.value)}
        />
      </div>
    );
  }
  const [min, max] = range ?? [];
  const fine = range ? 10 ** Math.floor(Math.log10((range[1] - range[0]) / 100 || 1)) : "any";
  const take = ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
    currentTarget.value !== "" && currentTarget.validity.valid && set(currentTarget.valueAsNumber);
  return (
    <div>
      {range && (
        <input
          id={id}
          type="range"
          min={min}
          max={max}
          step={kind === "int" ? 1 : fine}
          value={Number(value)}
          style={{ "--filled": `${((Number(value) - range[0]) / (range[1] - range[0])) * 100}%` }}
          onInput={take}
        />
      )}
      <input
        id={range ? undefined : id}
        aria-label={range ? `Value of ${name}` : undefined}
        type="number"
        min={min}
        max={max}
        step={kind === "int" ? 1 : "any"}
        value={Number(value)}
        onChange={take}
      />
    </div>
  );
}
