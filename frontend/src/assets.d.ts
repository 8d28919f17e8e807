// What build.js bundles besides code.
declare module "*.css";

declare module "*.c" {
  const text: string;
  export default text;
}

declare module "*.s" {
  export { default } from "*.c";
}

declare module "*.asm" {
  export { default } from "*.c";
}

declare module "*.dat" {
  export { default } from "*.c";
}
