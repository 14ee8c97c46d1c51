import js from "@eslint/js";
import globals from "globals";

const MARKUP_SINKS = /^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML|srcdoc)$/;

export default [
  { ignores: [".venv", "dist", "**/.*/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { ignores: ["client_ui/**"], languageOptions: { globals: globals.node } },
  {
    files: ["client_ui/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: `Identifier[name=${MARKUP_SINKS}]`,
          message: "Stored text must stay text: build elements with h().",
        },
      ],
    },
  },
];
