/** The build embeds migrations as text. */
declare module "*.sql" {
  const text: string
  export default text
}
