/** For a pure function of an object that never changes. A result is kept for as long as its object is. */
export const memoized = <Input extends object, A extends object>(
  compute: (input: Input) => A,
): ((input: Input) => A) => {
  const results = new WeakMap<Input, A>()
  return (input) => {
    const result = results.get(input) ?? compute(input)
    results.set(input, result)
    return result
  }
}
