import typescript from "typescript-eslint";

export default typescript.config(typescript.configs.recommendedTypeChecked, {
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    "no-restricted-syntax": [
      "error",
      {
        selector: ":matches(Identifier, JSXIdentifier)[name=/^(innerHTML|dangerouslySetInnerHTML)$/]",
        message: "Program text and output must stay text.",
      },
    ],
  },
});
