import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "pkg/dist/", "www/pkg/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: ["error", "smart"],
      "no-var": "error",
      "prefer-const": "error",
      // Users' text stays text.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
  { files: ["pkg/**", "scripts/**", "tests/**"], languageOptions: { globals: globals.node } },
];
