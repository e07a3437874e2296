// Lets a chapter's experiment run the learner's own function.
import { display } from "../../display/output.js";
import { settings } from "../../host/process.js";
import { unexpected } from "../../io/returned.js";
import { exerciseById } from "../exercises/index.js";
import { judge } from "./judge.js";

export interface PassingAnswer<Written> {
  /** Your function if it passes its check, and otherwise the reference. */
  answer: Written;
  /** Says which, for a plot's legend. */
  whose: "your code" | "the course's code";
}

/** Checks your function again, and says whose code the experiment will run. Under ARL_CHECKS=strict, it must be yours. */
export async function passingAnswer<Written extends (...inputs: never[]) => unknown>(
  exerciseId: string,
  written: Written,
): Promise<PassingAnswer<Written>> {
  const exercise = exerciseById(exerciseId);
  if (typeof written !== "function") throw unexpected(written, "passingAnswer: the answer", "a function");
  const { status } = await judge(exercise, written);
  const notice = {
    pass: `This runs your ${written.name}().`,
    fail: `This runs the course's solution, since your ${written.name}() is not right yet.`,
    "not attempted": `This runs the course's solution, until your ${written.name}() is right.`,
  }[status];
  if (status !== "pass" && settings.ARL_CHECKS === "strict") throw new Error(notice);
  display({ "text/plain": notice });
  return status === "pass"
    ? { answer: written, whose: "your code" }
    : { answer: exercise.reference as unknown as Written, whose: "the course's code" };
}
