/** The slope of the program's `loss` along one entry of one input, by central differences. */
export async function slope(program, inputs, name, index, step) {
  const lossAt = async (offset) => {
    const data = inputs[name].data.slice();
    data[index] += offset;
    return (await program.run({ ...inputs, [name]: { ...inputs[name], data } }, ["loss"])).loss.data[0];
  };
  return ((await lossAt(step)) - (await lossAt(-step))) / (2 * step);
}
