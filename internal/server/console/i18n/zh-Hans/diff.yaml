diff.field: 字段
diff.before: 之前
diff.written: 智能体写入
diff.now: 现在
diff.then: 处理时
diff.changed: 有变化
diff.unrestored: 未恢复
diff.part: 附属数据
diff.became: 变为
diff.would_become: 将变为
diff.proposed: 请求写入
proposal.changed: 有变化
proposal.removed: 删除
diff.others: 另有 {n} 个字段没有变化
diff.read: 上次查询：
diff.refresh: 重新查询
diff.open: 在 {system} 中打开
diff.old: 原值
diff.new: 新值
diff.whole: 完整内容
diff.more_places: 另有 {n} 处不同
proposal.omitted: 请求中没有
value.null: 无值
value.not_kept: 未保存
value.not_kept_changed: 已更改（值未保存）
value.unknown: 未知
