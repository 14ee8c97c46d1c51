/** A host plugin that ends a reply with an image, which no chat API of the scripted model can. */

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

export const inject = ["attachments"];

export function apply(ctx) {
  ctx.on("llm/stream", async function* (_options, next) {
    let text = "";
    for await (const chunk of next()) {
      if (chunk.type === "text-delta") text += chunk.text;
      if (chunk.type === "finish" && text.includes("Here is a picture")) {
        const image = { data: Buffer.from(PIXEL, "base64"), mediaType: "image/png" };
        const attachment = await ctx.attachments.saveImage({ ...image, name: "pixel.png" });
        yield { type: "block-start", index: 99, blockType: "image" };
        yield { type: "block-end", index: 99, block: { type: "image", attachment } };
      }
      yield chunk;
    }
  });
}
