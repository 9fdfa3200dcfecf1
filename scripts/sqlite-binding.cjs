// Stands for the `bindings` package in the bundles, where that would search the wrong folders.
module.exports = (/** @type {string} */ name) => require(`better-sqlite3/build/Release/${name}`);
