/** Decorates the script by regular expression. */
import type { Extension } from "@codemirror/state";
import { MatchDecorator, ViewPlugin } from "@codemirror/view";

type Decorate = ConstructorParameters<typeof MatchDecorator>[0]["decorate"];

/** Decorates each match of a pattern in the visible lines. */
export function decorateMatches(regexp: RegExp, decorate: Decorate): Extension {
  const matcher = new MatchDecorator({ regexp, decorate });
  return ViewPlugin.define(
    (view) => ({
      decorations: matcher.createDeco(view),
      update(update) {
        if (update.docChanged || update.viewportChanged) this.decorations = matcher.createDeco(update.view);
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  );
}
