import { splitAtSpaces } from "./spaces.js";

/** Abbreviations that keep their full stop, as does any single capital. */
const abbreviations = new Set(
  `Adj Adm Adv Asst Bart Bldg Brig Bros Capt Cmdr Col Comdr Con Corp Cpl DR Dr Drs Ens Gen Gov Hon Hr Hosp Insp Lt MM MR
  MRS MS Maj Messrs Mlle Mme Mr Mrs Ms Msgr Op Ord Pfc Ph Prof Pvt Rep Reps Res Rev Rt Sen Sens Sfc Sgt Sr St Supt Surg
  v vs rev Rs Nos Nr Jan Feb Mar Apr Jun Jul Aug Sep Oct Nov Dec`.split(/\s+/),
);
const abbreviationsBeforeNumbers = new Set(["No", "Art", "pp"]);

function keepsFullStop(stem: string, next: string): boolean {
  return (
    (stem.includes(".") && /\p{Alpha}/u.test(stem)) ||
    /^[A-Z]$/.test(stem) ||
    abbreviations.has(stem) ||
    /^\p{Lowercase}/u.test(next) ||
    (abbreviationsBeforeNumbers.has(stem) && /^[0-9]/.test(next))
  );
}

/** The tokens that the Moses tokenizer gives for English, with no entities escaped. */
export function mosesTokens(line: string): string[] {
  const words = splitAtSpaces(
    splitAtSpaces(line)
      .join(" ")
      .replace(/[^\p{Alpha}\p{Nd} .'`,-]|\.{2,}/gu, " $& ")
      // A comma stays only between digits.
      .replace(/(\P{N}),/gu, "$1 , ")
      .replace(/,(\P{N}|$)/gu, " , $1")
      // An apostrophe starts a token inside a word ("isn 't", "1990 's") and stands alone elsewhere.
      .replace(/(\P{Alpha})'(\P{Alpha})/gu, "$1 ' $2")
      .replace(/([^\p{Alpha}\p{N}])'(\p{Alpha})/gu, "$1 ' $2")
      .replace(/(\p{Alpha})'(\P{Alpha})/gu, "$1 ' $2")
      .replace(/(\p{Alpha})'(\p{Alpha})/gu, "$1 '$2")
      .replace(/(\p{N})'s/gu, "$1 's")
      .replace(/\.'$/, " . '"),
  );
  return words.flatMap((word, index) => {
    const stem = word.slice(0, -1);
    const endsSentence = /[^.]\.$/.test(word) && !keepsFullStop(stem, words[index + 1] ?? "");
    return endsSentence ? [stem, "."] : word;
  });
}
