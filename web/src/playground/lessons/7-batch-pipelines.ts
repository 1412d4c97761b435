// Lesson 7: late data in jobs that run on a schedule.

import { evenDurations } from "../slider";
import { choosing, least, once } from "./goal";
import { type Control, DRAG, fromFile, type Lesson, slider } from "./lesson";

const STORAGE: Control = {
  kind: "menu",
  lane: 0,
  label: "each run",
  path: ["query", "rollup", "revisions"],
  choices: { appends: "add", overwrites: "replace" },
};

const HOURS = evenDurations(8 * 3600);

/** The files of `3-late-file`, numbered in the order in which they are due. A number stands for a control table's row. */
const EXPECTED_FILES = `title = "A control table knows which files are due"

[trace]
unit = "m"
rows = """
event_time,arrival_time,value,sequence
30,65,3,0
210,245,192,3
90,255,12,1
270,305,768,4
150,485,48,2
"""

[query]
window = { kind = "tumbling", size = "1h" }
aggregate = "sum"

[score]
drain = "2h"
cooldown = "4h"

[[handler]]
name = "lookback"
kind = "lookback"
every = "1h"
lookback = "3h"

[[handler]]
name = "knows what is due"
kind = "sequence"
`;

/** The rollup stands for the table that the job writes to. Its windows are the job's own, so it only stores them. */
const RERUN = `title = "An hour that is computed twice"

[trace]
unit = "m"
rows = """
event_time,arrival_time,value
10,15,10
40,45,20
70,75,8
50,100,5
130,135,6
190,195,4
"""

[query]
window = { kind = "tumbling", size = "1h" }
aggregate = "sum"

[query.rollup]
size = "1h"
revisions = "add"

[score]
drain = "1h"

[[handler]]
name = "hourly job"
kind = "lookback"
every = "1h"
lookback = "1h"
`;

export const BATCH_PIPELINES: Lesson = {
  title: "Batch pipelines",
  notebook: "07-batch-pipelines",
  gist: "A job that runs each hour has the same problem, under other names.",
  parts: [
    {
      name: "2-three-events",
      title: "Lookback",
      gist: "How far back must each run look?",
      scenario: fromFile("lessons/2-three-events"),
      questions: [
        {
          story:
            "A batch job does not watch the stream. It runs on a schedule, and reads what has arrived. This one runs each minute. It computes the minute that has just ended, and again those that ended up to some time before the previous run. That time is its lookback. The value 15 happened at 08:59:50, and arrives at 09:05.",
          handlers: [{ name: "batch job", kind: "lookback", every: "1m", lookback: "4m" }],
          heldAt: "2024-03-04T09:04:30Z",
          question:
            "The run of 09:05 computes the windows that ended after 09:00. What does it publish for 08:59 to 09:00?",
          options: ["15", "0", "Nothing"],
          answer: 2,
          explanation:
            "That window ended at 09:00 exactly, which is just out of reach. No later run looks at it either. The window never gets a result, and no error is raised.",
          control: slider(0, "lookback", evenDurations(600)),
          task: "Find the least lookback that catches the 15.",
          goal: least(
            (seen) => seen.result(0, 0).isRight,
            "Anything over 4 min reaches that window. The lookback has to cover the longest delay.",
          ),
        },
      ],
    },
    {
      name: "3-late-file",
      title: "The high-water-mark trap",
      gist: "Load only what is newer, and late files are lost.",
      scenario: fromFile("lessons/3-late-file"),
      questions: [
        {
          story:
            "A file with two rows is due each hour. The file of 01:00 is two hours late, and that of 02:00 five hours. The job loads only rows that are newer than the newest that it has loaded. That is called a high-water mark.",
          handlers: [{ name: "high-water mark", kind: "watermark", bound: 0, strict: true }],
          heldAt: 14_700,
          question: "It has just loaded the file of 03:00. Next comes that of 01:00. What happens to it?",
          options: ["It is loaded", "It is skipped for ever", "The job stops with an error"],
          answer: 1,
          explanation:
            "Its rows are older than the mark, so the job takes them for rows that it has already loaded. Both late files are lost, and their hours never get a result.",
          control: DRAG,
          task: "Drag the arrivals of 4 and 8 to before those of 64 and 128.",
          goal: once(
            (seen) => seen.result(0, 1).isRight,
            "The file is still late, but no newer one has overtaken it. A high-water mark loses whatever is overtaken.",
          ),
        },
        {
          story:
            "A common cure is the lookback of the first part. This job runs each hour, with a lookback of three hours.",
          handlers: [{ name: "lookback", kind: "lookback", every: "1h", lookback: "3h" }],
          heldAt: 14_700,
          question: "Which of the two late files does that catch?",
          options: ["Both", "Only the one that is two hours late", "Neither"],
          answer: 1,
          explanation:
            "A lookback is a bound like any other: what comes later is lost. And each run pays for it, as it reads those hours again whether they have changed or not. (Even a punctual file comes just after the run that ends its hour, so it too is drawn as added late.)",
          control: slider(0, "lookback", evenDurations(8 * 3600)),
          task: "Find the least lookback that catches both.",
          goal: least(
            (seen) => seen.results(0).every((result) => result.isRight),
            "It has to reach back over five hours, and every run then reads all those hours again.",
          ),
        },
      ],
    },
    {
      name: "control-table",
      title: "A control table",
      gist: "Know which files are due, and which have come.",
      scenario: { text: EXPECTED_FILES },
      questions: [
        {
          story:
            "A lookback guesses. But we know that one file is due for each hour. A control table has a row for each expected file, and the job ticks it when the file is received. A row with no tick is a gap.\nStraggler has no control table. The closest thing is the handler of lesson 6 that reads sequence numbers. So here each file is one event, numbered by its hour. The file of 02:00 comes at 08:05.",
          heldAt: 14_700,
          question:
            "The lookback of three hours loses that file. What does the handler that knows what is due do with 02:00 to 03:00?",
          options: ["It loses it too", "It publishes 0, and corrects that", "It waits, and publishes the true 48"],
          answer: 2,
          explanation:
            "It sees the gap, so it knows that the hour is not complete. No lookback has to be chosen. This handler also holds up the hours next to the gap. A job with a real control table need not. It loads each file as it comes, marks only the missing hour as incomplete, and raises an alarm.",
          control: slider(0, "lookback", HOURS),
          task: "Raise the lookback until it catches the file. Could you have known that number the day before?",
          goal: once(
            (seen) => seen.result(0, 2).isRight,
            "No: the next file may be later still. The control table needed no such number.",
          ),
        },
      ],
    },
    {
      name: "rerun",
      title: "Running it again",
      gist: "Overwrite the hour, and a rerun does no harm.",
      scenario: { text: RERUN },
      questions: [
        {
          story:
            "The run of 01:00 finds 30 for the first hour, and appends that to a table. Then a late 5 arrives. The run of 02:00 computes the hour again, finds 35, and appends that too. Reports add up the table’s rows for each hour.",
          heldAt: 6000,
          question: "What does a report then show for the first hour?",
          options: ["30", "35", "65"],
          answer: 2,
          explanation:
            "The 30 is counted twice. The cure is to keep each hour’s rows apart, as a partition, and to have each run overwrite that partition whole.",
          control: STORAGE,
          task: "Have the job overwrite the hour.",
          goal: choosing("replace", "The 35 takes the place of the 30, and the report is right."),
        },
        {
          story:
            "Now the job overwrites, and its lookback is three hours. So the runs of 01:00, 02:00, 03:00 and 04:00 all compute the first hour. Nothing new arrives for it after 02:00.",
          handlers: [{ name: "hourly job", kind: "lookback", every: "1h", lookback: "3h" }],
          edits: [{ path: ["query", "rollup", "revisions"], value: "replace" }],
          heldAt: 7200,
          question: "The table has 35 for that hour. What do the last two runs make of it?",
          options: ["It stays 35", "70", "105"],
          answer: 0,
          explanation:
            "The same rows give the same sum, which takes the place of itself. A job that can be repeated with no further effect is called idempotent. It is safe to rerun after a crash. Its only price is that it reads rows again.",
          scores: ["final_within", "revisions", "work"],
          control: slider(0, "lookback", evenDurations(4 * 3600)),
          task: "Shorten the lookback, and watch the updates. When does the sum go wrong?",
          goal: once(
            (seen) => !seen.result(0, 0).isRight,
            "With too short a lookback, no run computes the first hour again, so the late 5 is lost.",
          ),
        },
      ],
    },
    {
      name: "3-corrected-file",
      title: "Merging by version",
      gist: "The last to arrive is not the newest.",
      scenario: fromFile("lessons/3-corrected-file"),
      questions: [
        {
          story:
            "One day’s prices come in three versions, and the newest should win. Each has its own colour, and a price for apples and for pears. Apples cost 10 in version 1, 11 in version 2 and 12 in version 3. Versions 3 and 2 arrive on the next day, in that order. One handler goes by the time of the version. The other goes by the time of arrival.",
          heldAt: 80_000,
          question: "Going by arrival, what do apples cost on day 1 in the end?",
          options: ["10", "11", "12"],
          answer: 0,
          explanation:
            "By arrival, only version 1 belongs to day 1. The other two are booked on day 2, where the older one wins because it came last. By version, day 1 is corrected to 12, and version 2 changes nothing. So when you merge rows into a table, compare the source’s version, and keep the higher.",
          control: DRAG,
          task: "Drag the rings of the 12 and then the 11 into day 1, in that order. Which price of apples wins by arrival?",
          goal: once(
            (seen) => seen.event("12").arrival < seen.event("11").arrival && seen.event("11").arrival < 86_400,
            "By arrival the 11 wins, though it is the older version. By version it is still 12.",
          ),
        },
      ],
    },
    {
      name: "reconcile",
      title: "Reconciling counts",
      gist: "A right total can hide wrong hours.",
      scenario: fromFile("lessons/3-late-file"),
      questions: [
        {
          story:
            "How would you notice that a pipeline is wrong? Count the rows at the source, count them in your table, and compare. That is called reconciling. In the picture, the truth is the source’s count: two rows in each of five hours.\nThe first job goes by a high-water mark, and skips late files. The second loads every row, but books it in the hour when it arrived.",
          handlers: [
            { name: "high-water mark", kind: "watermark", bound: 0, strict: true },
            { name: "by arrival", kind: "processing-time" },
          ],
          edits: [{ path: ["query", "aggregate"], value: "count" }],
          heldAt: 3600,
          question: "You compare only the grand total of 10 rows. Which job does that check catch?",
          options: ["Both", "Only the high-water mark", "Only the one that goes by arrival"],
          answer: 1,
          explanation:
            "The high-water mark has 6 rows, so the check fails. The other has all 10, and passes. Yet it has no rows for the first hour, and 4 for the hour from 04:00. Compare the counts hour by hour. That catches both jobs, and tells you which hours to run again.",
          control: DRAG,
          task: "The last ring is a file that arrives at 08:05. Drag it an hour or more to the left. The second job’s counts change. Does their total?",
          goal: once(
            (seen) => seen.arrivals.filter((arrival) => arrival >= 8 * 3600).length < 2,
            "No, it is still 10. A total cannot see rows that are in the wrong hour.",
          ),
        },
      ],
    },
  ],
  summary: [
    "A lookback is the batch job’s dial. What comes later than it reaches is lost, with no error.",
    "A high-water mark on event time skips late files for ever. A control table knows which files are missing.",
    "Overwrite whole partitions, so that a rerun is safe. Merge by the source’s version, and not by arrival.",
    "Reconcile counts with the source for each hour, and not only in total.",
  ],
};
