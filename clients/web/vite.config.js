import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

const folder = (path) => fileURLToPath(new URL(path, import.meta.url));
// `npm run dev` passes calls on to a real server.
const server = { target: process.env.UNDERSTUDY_CONSOLE ?? "http://127.0.0.1:8080", ws: true };

export default defineConfig({
  resolve: { alias: { "@/gen": folder("gen"), "@": folder("src") } },
  cacheDir: ".vite",
  // The content security policy allows no data: URLs.
  build: { target: "es2022", assetsInlineLimit: 0, reportCompressedSize: false, chunkSizeWarningLimit: 1000 },
  server: {
    proxy: { "/api": server, "/sign-in": server },
    fs: { allow: [".", "../../examples", "../../server/model"] },
  },
});
