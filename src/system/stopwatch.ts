const tickMilliseconds = 1000;
/** No wait between ticks is this much longer than the work done in it, unless the process was not running. */
const sleepSeconds = 30;

let last = { wall: performance.now(), cpu: process.cpuUsage() };
let awake = 0;
let ticking = false;

/** Seconds in which this process was awake. Whether the system's own clock stops in sleep depends on the system. */
function awakeSeconds(): number {
  const now = { wall: performance.now(), cpu: process.cpuUsage() };
  const wall = (now.wall - last.wall) / 1000;
  const cpu = (now.cpu.user + now.cpu.system - last.cpu.user - last.cpu.system) / 1e6;
  awake += wall > 10 * cpu + sleepSeconds ? cpu : wall;
  last = now;
  return awake;
}

/** Measures working time: an hour with the lid closed does not count. */
export class Stopwatch {
  private readonly zero: number;

  /** `earlier` is time already spent, by a run that this one resumes. */
  constructor(earlier = 0) {
    if (!ticking) setInterval(awakeSeconds, tickMilliseconds).unref();
    ticking = true;
    this.zero = awakeSeconds() - earlier;
  }

  get seconds(): number {
    return awakeSeconds() - this.zero;
  }
}
