/** Decodes a piece's images ahead of time, since a script cannot wait for the browser. */
import type { ImageList } from "../protocol";

export class Images {
  private readonly shown = new Map<string, ImageBitmap>();
  private readonly stored = new Map<string, ImageBitmap>();

  async decode(files: Map<string, Uint8Array<ArrayBuffer>>, { images, images_are_data }: ImageList): Promise<void> {
    const decode = async (path: string) => {
      const file = new Blob([files.get(path)!]);
      this.shown.set(path, await createImageBitmap(file));
      if (images_are_data) this.stored.set(path, await createImageBitmap(file, { colorSpaceConversion: "none" }));
    };
    await Promise.allSettled(images.map(decode)); // One that fails is an error where the script uses it.
  }

  size(path: string): [number, number] | undefined {
    const image = this.shown.get(path);
    return image && [image.width, image.height];
  }

  /** Returns straight RGBA. */
  pixels(path: string, isData: boolean): Uint8ClampedArray {
    const image = (isData ? this.stored : this.shown).get(path)!;
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true })!;
    context.drawImage(image, 0, 0);
    return context.getImageData(0, 0, image.width, image.height).data;
  }
}
