/** The build embeds the agent skill as text. */
declare module "*.md?raw" {
  const text: string
  export default text
}
