// Runs Khronos's validator on each .glb in a folder, and fails on any error or warning.
const fs = require("fs");
const path = require("path");
const validator = require("gltf-validator");

async function main(folder) {
  const names = fs.readdirSync(folder).filter((name) => name.endsWith(".glb"));
  let failed = 0;
  for (const name of names.sort()) {
    const bytes = new Uint8Array(fs.readFileSync(path.join(folder, name)));
    const { issues } = await validator.validateBytes(bytes, { maxIssues: 0 });
    const faults = issues.messages.filter((message) => message.severity <= 1);
    console.log(`${faults.length ? "FAILED" : "ok    "}  ${name}`);
    faults.slice(0, 10).forEach((fault) => console.log(`  ${fault.pointer}: ${fault.message}`));
    failed += faults.length ? 1 : 0;
  }
  console.log(`gltf: ${names.length - failed} passed, ${failed} failed`);
  return names.length > 0 && failed === 0;
}

main(process.argv[2]).then(
  (passed) => process.exit(passed ? 0 : 1),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
