// Prints the capabilities with which wasm-bindgen-test starts a Chromium that has a WebGPU adapter.

const args = [
  "--enable-unsafe-webgpu",
  "--disable-background-networking",
  "--disable-component-update",
];
console.log(JSON.stringify({ "goog:chromeOptions": { binary: process.env.CHROMIUM, args } }));
