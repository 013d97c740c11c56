import { clear, rainbow, roundedBox, spring } from "../twin.mjs";

const { sin } = Math;

export default function (context) {
  const tints = rainbow(20),
    teams = tints.map((tint, id) => ({ id, tint, name: `Country ${id + 1}`, moves: [] }));
  context.font = "26px Inter";
  return (time, index) => {
    clear(context);
    for (const m of teams) m.score = 5000 + 4000 * sin(0.3 * time * (1 + m.id / 10) + m.id);
    teams.sort((a, b) => b.score - a.score);
    teams.forEach((m, rank) => {
      if (index && rank !== m.rank) m.moves.push([time, m.rank - rank]);
      m.rank = rank;
      m.moves = m.moves.filter(([at]) => time - at < 1);
      const y = 60 + 50 * m.moves.reduce((sum, [at, by]) => sum + by * (1 - spring(time - at)), rank),
        w = (1400 * m.score) / teams[0].score;
      context.fillStyle = m.tint;
      roundedBox(context, 260, y, w, 40, 8);
      context.fillStyle = "white";
      context.textAlign = "right";
      context.fillText(m.name, 240, y + 30);
      const digits = `${Math.round(m.score)}`;
      context.textAlign = "left";
      context.fillText(`${digits[0]},${digits.slice(1)}`, 276 + w, y + 30);
    });
  };
}
