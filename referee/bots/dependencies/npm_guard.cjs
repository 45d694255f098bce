// Loaded into npm before it starts. To learn what a git dependency needs, npm downloads it and may
// run its scripts, and only the newest versions can be told not to.
const Module = require("node:module");

const load = Module._load;
const guarded = new WeakSet();

Module._load = function (request, ...rest) {
  const loaded = load.call(this, request, ...rest);
  if (request === "pacote" && !guarded.has(loaded)) {
    guarded.add(loaded);
    const manifest = loaded.manifest;
    loaded.manifest = async (spec, options) => {
      if (typeof spec === "object" && !spec.registry) {
        throw new Error(`not from the registry: ${spec.name ?? spec.raw}`);
      }
      return manifest(spec, options);
    };
  }
  return loaded;
};
