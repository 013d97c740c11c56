/** The server counts characters and CodeMirror counts UTF-16 units; they differ after an emoji. */

export function toCharacters(text: string, units: number): number {
  return [...text.slice(0, units)].length;
}

export function toUnits(text: string, characters: number): number {
  let units = 0;
  for (let seen = 0; seen < characters && units < text.length; seen++)
    units += text.codePointAt(units)! > 0xffff ? 2 : 1;
  return units;
}
