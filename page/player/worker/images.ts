/** Decodes a piece's images before it starts, and frames of video before each is painted, since a script cannot wait for the browser. */
import type { ImageList } from "../protocol";

export class Images {
  private readonly shown = new Map<string, ImageBitmap>();
  private readonly stored = new Map<string, ImageBitmap>();
  private readonly videoFrames = new Map<string, Uint8Array<ArrayBuffer>>();
  private decodedFrames = new Map<string, ImageBitmap>();

  async decode(files: Map<string, Uint8Array<ArrayBuffer>>, { images, images_are_data }: ImageList): Promise<void> {
    const decode = async (path: string) => {
      const file = new Blob([files.get(path)!]);
      this.shown.set(path, await createImageBitmap(file));
      if (images_are_data) this.stored.set(path, await createImageBitmap(file, { colorSpaceConversion: "none" }));
    };
    for (const [path, file] of files) if (path.startsWith("/video/")) this.videoFrames.set(path, file);
    await Promise.allSettled(images.map(decode)); // One that fails is an error where the script uses it.
  }

  size(path: string): [number, number] | undefined {
    const image = this.shown.get(path);
    return image && [image.width, image.height];
  }

  /** Makes these the decoded frames, in place of the last ones. */
  async decodeVideoFrames(paths: string[]): Promise<void> {
    const earlier = this.decodedFrames;
    const decode = async (path: string) => {
      const file = this.videoFrames.get(path);
      if (!file) throw new Error("This page does not hold that part of the video.");
      return [path, earlier.get(path) ?? (await createImageBitmap(new Blob([file])))] as const;
    };
    this.decodedFrames = new Map(await Promise.all(paths.map(decode)));
    for (const [path, frame] of earlier) if (!this.decodedFrames.has(path)) frame.close();
  }

  /** Returns straight RGBA. */
  pixels(path: string, isData: boolean, width: number, height: number): Uint8ClampedArray {
    const image = this.decodedFrames.get(path) ?? (isData ? this.stored : this.shown).get(path)!;
    const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })!;
    context.imageSmoothingQuality = "medium";
    context.drawImage(image, 0, 0, width, height);
    return context.getImageData(0, 0, width, height).data;
  }
}
