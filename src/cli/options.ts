import { InvalidArgumentError, Option } from "commander";
import { devices } from "../system/devices.js";

function numberParser(expected: string, accepts: (value: number) => boolean): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? NaN : Number(text);
    if (!Number.isFinite(value) || !accepts(value)) throw new InvalidArgumentError(`Give ${expected}.`);
    return value;
  };
}

export const wholeNumber = numberParser("a whole number, 0 or more", (value) => Number.isInteger(value) && value >= 0);
export const positiveInteger = numberParser("a whole number above 0", (value) => Number.isInteger(value) && value > 0);
export const positiveNumber = numberParser("a number above 0", (value) => value > 0);
export const share = numberParser("a number from 0 up to, but not including, 1", (value) => value >= 0 && value < 1);

export const seedOption = (): Option => new Option("--seed <n>", "random seed (default: 1)").argParser(wholeNumber);

export const deviceOption = (): Option =>
  new Option("--device <name>", "where neural models run (default: cpu)").choices(devices);

export const threadsOption = (): Option =>
  new Option("--threads <n>", "cores to use (default: all)").argParser(positiveInteger);
