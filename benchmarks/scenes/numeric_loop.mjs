export default function () {
  return (time) => {
    let total = 0;
    for (let j = 0; j < 180; j++) {
      for (let i = 0; i < 320; i++) {
        const cx = -2.2 + i / 100 + 0.1 * (time % 1);
        const cy = -0.9 + j / 100;
        let x = 0;
        let y = 0;
        let passes = 0;
        while (passes < 100 && x * x + y * y < 4) {
          const nextX = x * x - y * y + cx;
          y = 2 * x * y + cy;
          x = nextX;
          passes++;
        }
        total += passes;
      }
    }
    return total;
  };
}
