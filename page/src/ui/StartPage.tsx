/** What a studio with no script shows: the folder's scripts, and examples to start from. */
import { post } from "../connection";
import type { Welcome } from "../protocol";
import { notifyFailure, sentence } from "../store";
import { Prose } from "./controls";
import { Toast } from "./Notices";

function open(choice: Record<string, string>): void {
  post("open", choice).then(() => location.reload(), notifyFailure);
}

export function StartPage({ folder, scripts, examples }: Welcome) {
  return (
    <div class="start-page">
      <header>
        <img src="icon.svg" alt="" />
        <h1>Kinescript</h1>
        <button class="primary" onClick={() => open({})}>
          New script
        </button>
      </header>
      {scripts.length > 0 && (
        <section>
          <h2>Your scripts</h2>
          <div class="scripts">
            {scripts.map((script) => (
              <button onClick={() => open({ script })}>{script}</button>
            ))}
          </div>
        </section>
      )}
      <section>
        <h2>Start from an example</h2>
        <p>
          You get a copy, in a new folder inside <code>{folder}</code>
        </p>
        <div class="examples">
          {examples.map(({ name, about, has_preview }) => (
            <button onClick={() => open({ example: name })}>
              <figure>{has_preview && <img src={`previews/${name}`} alt="" />}</figure>
              <b>{sentence(name.replaceAll("_", " "))}</b>
              <small>
                <Prose text={about} />
              </small>
            </button>
          ))}
        </div>
      </section>
      <Toast />
    </div>
  );
}
