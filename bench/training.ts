import { existsSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type Bench, compare, flags, installed, kindred, measure, scoreOf } from "./measure.js";

type Settings = Parameters<typeof flags>[0];

/** The peer is nearly twice as fast with it. */
const tcmalloc = "/usr/lib/x86_64-linux-gnu/libtcmalloc_minimal.so.4";

function hasPyTorch(): boolean {
  if (!existsSync(tcmalloc)) console.log("(libtcmalloc-minimal4 is missing, so PyTorch is not at its fastest)");
  return installed("python", "-c", "import torch, sentencepiece, sacrebleu");
}

async function trainPeer({ threads }: Bench, settings: Settings) {
  const script = fileURLToPath(new URL("peers/torch_nmt.py", import.meta.url));
  const environment = existsSync(tcmalloc) ? { LD_PRELOAD: tcmalloc } : undefined;
  const { output, megabytes } = await measure(["python", script, ...flags({ ...settings, threads })], environment);
  return { ...JSON.parse(output.trim().split("\n").at(-1)!), megabytes };
}

export async function trainOurs({ scratch, threads }: Bench, settings: Settings) {
  const out = scratch("model");
  rmSync(out, { recursive: true, force: true });
  const { output, megabytes, seconds } = await kindred("train", "--json", ...flags({ ...settings, threads, out }));
  return { ...JSON.parse(output), megabytes, seconds, out };
}

export const galicianPairs = ({ data }: Bench) => ({
  source: [data("gl/train.gl-en.gl"), data("gl/train.pt-en.pt")],
  target: [data("gl/train.gl-en.en"), data("gl/train.pt-en.en")],
});

const peerDefaults = { vocabulary: 8000, "batch-tokens": 2048, optimizer: "adamw", rate: 2e-3 };

/** Real target tokens a second, optimizer included, at the peer's default sizes and at half and twice the width. */
export async function training(bench: Bench): Promise<void> {
  const peer = hasPyTorch();
  const speedOf = (result: { targetTokensPerSecond: number; megabytes: number }) => ({
    value: result.targetTokensPerSecond,
    megabytes: result.megabytes,
  });
  // About half a minute for each side.
  for (const [width, precision, steps] of [
    [256, "bf16", 140],
    [256, "fp32", 140],
    [128, "bf16", 320],
    [512, "bf16", 40],
  ] as const) {
    const settings = { ...galicianPairs(bench), ...peerDefaults, width, ffn: 4 * width };
    await compare(
      `Training, width ${width}, against PyTorch ${precision}`,
      { ...bench, unit: "tokens/s" },
      async () => speedOf(await trainOurs(bench, { ...settings, steps })),
      peer && (async () => speedOf(await trainPeer(bench, { ...settings, precision, minutes: 0.4 }))),
    );
  }
}

const captions = ({ data }: Bench) => ({ source: data("multi30k/train.en"), target: data("multi30k/train.de") });
const smallModel = { width: 128, ffn: 512, vocabulary: 4000, "decoder-layers": 2, optimizer: "muon", rate: 6e-3 };
/** Chosen on the dev set. */
const ourRecipe = { ...smallModel, rate: 0.01 };

async function greedyScore(bench: Bench, model: string, split: string) {
  const { output } = await kindred("translate", model, bench.data(`multi30k/${split}.en`), "--beam", "1");
  writeFileSync(bench.scratch("greedy.de"), output);
  return scoreOf(bench.scratch("greedy.de"), bench.data(`multi30k/${split}.de`));
}

/** Both fit their schedule to a time, so each gets one and is scored at its end. Ours includes reading the text. */
export async function convergence(bench: Bench): Promise<void> {
  const test = { "test-source": bench.data("multi30k/test.en"), "test-target": bench.data("multi30k/test.de") };
  await compare(
    "Multi30k, greedy test BLEU after a fixed time",
    { rounds: 1 },
    async () => {
      const { seconds, megabytes, out } = await trainOurs(bench, { ...captions(bench), ...ourRecipe, minutes: 2.4 });
      return { value: seconds, megabytes, remark: `BLEU ${(await greedyScore(bench, out, "test")).bleu.toFixed(1)}` };
    },
    hasPyTorch() &&
      (async () => {
        const result = await trainPeer(bench, { ...captions(bench), ...test, ...smallModel, minutes: 5 });
        return { value: result.seconds, megabytes: result.megabytes, remark: `BLEU ${result.bleu.toFixed(1)}` };
      }),
  );
}

/** What 8-bit training costs at equal updates, and gains in equal time. */
export async function precision(bench: Bench): Promise<void> {
  async function row(title: string, settings: Settings) {
    const result = await trainOurs(bench, { ...captions(bench), ...ourRecipe, ...settings });
    const { chrf } = await greedyScore(bench, result.out, "dev");
    console.log(
      `| ${title} | ${result.steps} updates, ${result.seconds.toFixed(0)} s, dev chrF ${chrf.toFixed(1)} | | |`,
    );
    return result;
  }
  const { steps } = await row("Training in int8", { precision: "int8", minutes: 0.5 });
  await row("In fp32, for the same time", { precision: "fp32", minutes: 0.5 });
  await row("In fp32, for the same updates", { precision: "fp32", steps });
}
