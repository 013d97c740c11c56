"""Measures how near `until` comes to each word, as a speech recogniser hears it. Run: python benchmarks/narration.py

It needs the extra `voice`, and also `torch` and `transformers`, which are best kept in an environment of their own.
"""

import json
import subprocess
import sys
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

import av
import numpy as np
import torch
from transformers import AutoModelForCTC, AutoProcessor

import kinescript as ks
from kinescript.media.speech.words import terms

RECOGNISER, RECOGNISER_RATE = "facebook/wav2vec2-base-960h", 16_000
TOLERANCE = 0.25

SENTENCES = [
    "A pendulum swings faster when its string is short.",
    "Take 12 equal slices, lay them side by side, and the circle starts to look like a rectangle.",
    "Why is the sky blue? Small molecules scatter short waves much more than long ones.",
    "In 1905 a clerk in a patent office wrote four remarkable papers.",
    "Each pass moves the largest number to the end of the list; then we repeat.",
    "The price rose by 7.5% in a year, which was well above the long-term average.",
    "Now watch the red dot. It never leaves the curve.",
    "If x is 3, then x squared plus 1 is 10, and the point lands here.",
    "A message is cut into packets, and each one finds its own way across the network.",
    "That's all there is to it: guess, measure the error, and take a small step downhill.",
    "Water evaporates from the sea, cools as it rises, and falls again as rain.",
    "Thank you for watching.",
]


def script():
    """Return a film with a scene for each sentence, and a mark wherever `until` puts a word."""
    scenes = []
    for number, sentence in enumerate(SENTENCES):
        words = sentence.split()
        marks = (
            f'start {{ wait(until({json.dumps(" ".join(words[index:]))}))  mark("{number} {index}") }}'
            for index in range(len(words))
        )
        scenes.append(f'scene("{number}") {{ timeline {{ say({json.dumps(sentence)})\n' + "\n".join(marks) + "} }")
    return "\n".join(scenes)


def recognise(path, scenes):
    """Return the words heard in each scene of a sound file, each with its time in the file."""
    processor, model = AutoProcessor.from_pretrained(RECOGNISER), AutoModelForCTC.from_pretrained(RECOGNISER)
    resampler = av.AudioResampler("flt", "mono", RECOGNISER_RATE)
    with av.open(str(path)) as file:
        sound = np.hstack(
            [part.to_ndarray()[0] for frame in file.decode(audio=0) for part in resampler.resample(frame)]
        )
    step, heard = model.config.inputs_to_logits_ratio / RECOGNISER_RATE, []
    for scene in scenes:
        samples = sound[round(scene.start * RECOGNISER_RATE) : round(scene.end * RECOGNISER_RATE)]
        with torch.no_grad():
            logits = model(**processor(samples, sampling_rate=RECOGNISER_RATE, return_tensors="pt")).logits[0]
        words = processor.decode(logits.argmax(-1), output_word_offsets=True).word_offsets
        heard.append([(word["word"], scene.start + word["start_offset"] * step) for word in words])
    return heard


def errors(schedule, heard):
    """Yield how far each mark is from its word, for the words that the recogniser spells as the script does."""
    marks = {beat.name: beat.start for beat in schedule if beat.kind == "mark"}
    for number, (sentence, words) in enumerate(zip(SENTENCES, heard, strict=True)):
        ours, theirs = (["".join(terms(word)) for word in each] for each in (sentence.split(), [w for w, _ in words]))
        for first, their_first, count in SequenceMatcher(None, ours, theirs).get_matching_blocks():
            if count > 1:  # A lone word, between two that differ, may have been paired with another of its kind.
                yield from (abs(marks[f"{number} {first + k}"] - words[their_first + k][1]) for k in range(count))


def main(folder):
    film = folder / "film.kine"
    film.write_text(script())
    subprocess.run([sys.executable, "-m", "kinescript", "narrate", film], check=True, capture_output=True)
    ks.load(film).render(folder / "film.wav")
    with_times = ks.load(film).play().schedule
    heard = recognise(folder / "film.wav", [beat for beat in with_times if beat.kind == "scene"])
    for times in folder.glob("narration/*.vtt"):
        times.unlink()
    print(f"| word times | words judged | median, s | largest, s | within {TOLERANCE} s |\n|---|---|---|---|---|")
    for name, schedule in ("from the voice", with_times), ("from the pauses", ks.load(film).play().schedule):
        found = np.array(list(errors(schedule, heard)))
        judged = f"{len(found)} of {len(' '.join(SENTENCES).split())}"
        print(f"| {name} | {judged} | {np.median(found):.2f} | {found.max():.2f} | {(found <= TOLERANCE).mean():.0%} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
