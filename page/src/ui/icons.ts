/** The path of each icon, on a grid of 20 by 20. The web player shares these. */
export const ICONS = {
  play: "M6.5 4.2v11.6L16 10z",
  pause: "M6 4.5h1.6v11H6zM12.4 4.5H14v11h-1.6z",
  start: "M5 5v10M15 5.2v9.6L8 10z",
  back: "M12 5.5 7.5 10l4.5 4.5",
  forward: "M8 5.5l4.5 4.5L8 14.5",
  loop: "M4 9.5V9a3 3 0 0 1 3-3h9l-2.5-2.5M16 10.5v.5a3 3 0 0 1-3 3H4l2.5 2.5",
  record: "M10 5.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9z",
  sound: "M3.5 8v4h3l4 3.5v-11L6.5 8zM13.5 7.5a3.5 3.5 0 0 1 0 5M15.5 5.2a6.8 6.8 0 0 1 0 9.6",
  muted: "M3.5 8v4h3l4 3.5v-11L6.5 8zM13.5 8l4 4M17.5 8l-4 4",
  expand: "M4 8V4h4M12 4h4v4M16 12v4h-4M8 16H4v-4",
  shrink: "M8 4v4H4M16 8h-4V4M12 16v-4h4M4 12h4v4",
  theme: "M16.2 11.8A6.5 6.5 0 1 1 8.2 3.8a5.8 5.8 0 0 0 8 8z",
  keys: "M4 5h12a1.5 1.5 0 0 1 1.5 1.5v7A1.5 1.5 0 0 1 16 15H4a1.5 1.5 0 0 1-1.5-1.5v-7A1.5 1.5 0 0 1 4 5zM6 8.5h.1M10 8.5h.1M14 8.5h.1M7 12h6",
  reset: "M4.5 4v3.5H8M4.8 7.5A5.8 5.8 0 1 1 4.3 11",
  subtitles:
    "M4 4.5h12a1.5 1.5 0 0 1 1.5 1.5v8a1.5 1.5 0 0 1-1.5 1.5H4A1.5 1.5 0 0 1 2.5 14V6A1.5 1.5 0 0 1 4 4.5zM6 9.5h2M10.5 9.5H14M6 12.5h5M13.5 12.5h.5",
  close: "M5.5 5.5l9 9M14.5 5.5l-9 9",
};
