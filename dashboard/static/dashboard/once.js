// A double click would use a link up, or delete an item, and then show the second try failing.
const PAUSE_MS = 1500;
let last = { submitter: undefined, at: 0 };

addEventListener("submit", (event) => {
  if (event.submitter === last.submitter && event.timeStamp - last.at < PAUSE_MS) {
    event.preventDefault();
  } else {
    last = { submitter: event.submitter, at: event.timeStamp };
  }
});
