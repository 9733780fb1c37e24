/** The build embeds icons as text. */
declare module "*.svg?raw" {
  const text: string
  export default text
}
