// A worker imports this first. Whoever started it gave it its settings as its name.
Reflect.set(globalThis, "ARL_SETTINGS", JSON.parse(self.name));

export {};
