/** A control for each `param` that has a simple one. Any param can be set through the element. */
import { make, setText } from "./dom";
import type { Param } from "./protocol";
import type { Transport } from "./transport";

const TYPES = { bool: "checkbox", color: "color", string: "text", int: "number", float: "number" };

export class ParamControls {
  readonly element = make("div", { class: "params", part: "params" });
  private readonly fields = new Map<string, { input: HTMLInputElement; output: HTMLElement }>();

  constructor(private readonly transport: Transport) {
    for (const param of transport.params) {
      if (param.kind !== "expression" && param.kind !== "other") this.add(param, TYPES[param.kind]);
    }
    this.element.hidden = this.fields.size === 0;
    this.update();
  }

  update(): void {
    for (const { name, kind, value } of this.transport.params) {
      const { input, output } = this.fields.get(name) ?? {};
      if (!input || !output) continue;
      if (input.type === "range") setText(output, String(Number(Number(value).toPrecision(kind === "int" ? 15 : 3))));
      if (kind === "bool") input.checked = value === true;
      else if (!input.matches(":active, :not([type=range]):focus"))
        input.value = kind === "color" ? asHex(String(value)) : String(value);
    }
  }

  private add({ name, kind, range }: Param, type: string): void {
    const bounds: Record<string, string | number> = range ? { type: "range", min: range[0], max: range[1] } : { type };
    const input = make("input", { ...bounds, step: kind === "int" ? 1 : "any" });
    const output = make("output");
    input.oninput = async () => {
      const isNumber = kind === "int" || kind === "float";
      const value = kind === "bool" ? input.checked : isNumber ? input.valueAsNumber : input.value;
      if (Number.isNaN(value)) return;
      const refusal = await this.transport.setParams({ [name]: value }).catch((error: Error) => error.message);
      input.setCustomValidity((input.title = refusal ?? ""));
    };
    this.fields.set(name, { input, output });
    this.element.append(make("label", {}, make("span", {}, name.replaceAll("_", " ")), input, output));
  }
}

/** A colour input takes only `#rrggbb`. */
function asHex(css: string): string {
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })!;
  context.fillStyle = css;
  context.fillRect(0, 0, 1, 1);
  const channels = [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}
