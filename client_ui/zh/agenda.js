/** Chinese for the agenda. */

export const AGENDA = {
  Agenda: "日程",
  Today: "今天",
  "Under way": "进行中",
  "Just passed": "刚过去",
  "Coming up": "即将到来",
  "No date yet": "日期未定",
  "Nothing is due. Mention a plan or a birthday in a chat, and it shows here.":
    "暂无安排。在聊天里提到计划或生日，就会出现在这里。",
  "{zone}. A chat hears of a plan in the six days before it.":
    "{zone}。一件事到来前的六天内，对话会知道它。",
  "Time zone": "时区",
  "It decides when your day begins.": "决定你的一天从何时开始。",
  "As my apps report it": "跟随我用的应用",
};
