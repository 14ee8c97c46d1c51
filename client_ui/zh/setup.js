/** Chinese for the plugin's set-up. */

export const SETUP = {
  "Setting up": "正在安装",
  "Looking for Python…": "正在查找 Python…",
  "Waiting for a set-up that another DSH began…": "另一个 DSH 已经开始安装，正在等它完成…",
  "Making Lan's Python environment…": "正在创建澜的 Python 环境…",
  "Downloading packages. This can take a few minutes…": "正在下载依赖包，可能需要几分钟…",
  "Installing Lan…": "正在安装澜…",
  "You can chat meanwhile. Lan joins in when this is done.": "你可以照常聊天，装好后澜就会加入。",
  "Try again": "重试",
  "Lan's command for the terminal:": "在终端里使用澜的命令：",
};
